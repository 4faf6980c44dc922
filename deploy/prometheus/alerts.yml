# One Prometheus job is one deployment.
groups:
  - name: starsieve
    rules:
      - alert: StarsieveDown
        expr: absent(starsieve_ready == 1)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No worker is ready. A worker logs the cause as it exits; `starsieve doctor` checks Kafka and Redis.
      - alert: StarsieveWorkerDown
        expr: up{job="starsieve"} == 0 or starsieve_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is down or not ready."
      - alert: StarsieveShardsUnowned
        expr: sum by (job) (starsieve_shards_owned) < max by (job) (starsieve_shards)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Some shards have no owner, so their profiles get no decisions.
      - alert: StarsieveInputLagging
        expr: sum by (job) (starsieve_input_lag_records) > 100000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Producers outrun the workers. Add workers or input partitions.
      - alert: StarsieveDecisionsLate
        expr: histogram_quantile(0.99, sum by (job, le) (rate(starsieve_latency_seconds_bucket[5m]))) > 5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Decisions take more than 5 s. Add workers.
      - alert: StarsieveSnapshotsFailing
        expr: increase(starsieve_snapshot_failures_total[5m]) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Redis does not accept snapshots. Mend it before the journal's retention runs out.
      - alert: StarsieveDeadLetters
        expr: sum by (job) (increase(starsieve_dead_letters_total[15m])) > 10
        labels: { severity: warning }
        annotations:
          summary: Records are being refused. `starsieve dead-letters list` shows why.
