# Kafka, Redis, two workers, Prometheus and Grafana on one machine. Ports are published on loopback only.
#   export STARSIEVE_TOKEN=$(openssl rand -hex 24)
#   docker compose up --build --wait
name: starsieve

x-worker: &worker
  build:
    context: .
    dockerfile: deploy/Dockerfile
  command: [worker]
  environment:
    STARSIEVE_KAFKA: kafka:19092
    STARSIEVE_REDIS: redis://redis:6379
    STARSIEVE_HOST: 0.0.0.0
    STARSIEVE_PORT: "8600"
    STARSIEVE_TOKEN: ${STARSIEVE_TOKEN:?set STARSIEVE_TOKEN to a long random string}
    STARSIEVE_LIBRARIES: /var/lib/starsieve/libraries
    STARSIEVE_LOG_FORMAT: json
  volumes:
    - libraries:/var/lib/starsieve
    - /tmp
  read_only: true
  depends_on:
    kafka: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8600/readyz')"]
    interval: 10s
    timeout: 5s
    start_period: 3m
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  restart: unless-stopped # a worker that cannot make progress exits

services:
  kafka:
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    ports: ["127.0.0.1:9092:9092"]
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      timeout: 15s
      start_period: 1m
    restart: unless-stopped

  redis:
    image: redis:7.4-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  worker-1:
    <<: *worker
    ports: ["127.0.0.1:8600:8600"]

  worker-2:
    <<: *worker
    ports: ["127.0.0.1:8601:8600"]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    secrets: [starsieve_token]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/ready"]
      interval: 10s
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${STARSIEVE_TOKEN}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/starsieve.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/starsieve.yml:ro
      - ./deploy/grafana/provider.yml:/etc/grafana/provisioning/dashboards/starsieve.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/starsieve.json:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 1m
    restart: unless-stopped

secrets:
  starsieve_token:
    environment: STARSIEVE_TOKEN

volumes:
  grafana:
  kafka:
  libraries:
  prometheus:
  redis:
