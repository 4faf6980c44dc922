global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: starsieve
    authorization:
      credentials_file: /run/secrets/starsieve_token
    static_configs:
      - targets: ["worker-1:8600", "worker-2:8600"]
