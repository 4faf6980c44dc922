# Workers only: bring your own Kafka and Redis. First build and push the image, and make the secret:
#   kubectl create secret generic starsieve --from-literal=STARSIEVE_TOKEN=... \
#     --from-literal=STARSIEVE_KAFKA_PASSWORD=... --from-literal=STARSIEVE_REDIS_PASSWORD=...
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [worker.yaml]
images:
  - { name: starsieve, newName: starsieve, newTag: 0.2.0 }
configMapGenerator:
  - name: starsieve
    literals:
      - STARSIEVE_KAFKA=kafka:9093
      - STARSIEVE_KAFKA_TLS=true
      - STARSIEVE_KAFKA_MECHANISM=SCRAM-SHA-512
      - STARSIEVE_KAFKA_USERNAME=starsieve
      - STARSIEVE_REDIS=rediss://redis:6379
      - STARSIEVE_HOST=0.0.0.0
      - STARSIEVE_PORT=8600
      - STARSIEVE_LOG_FORMAT=json
