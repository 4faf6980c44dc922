# One deployment is one Prometheus job, or one job in one Kubernetes namespace.
groups:
  - name: starsieve
    rules:
      # Every process that is meant to run: those that are scraped under a job named starsieve..., and those that
      # have shown these metrics within a day. A deployment that is removed on purpose therefore alerts for a day.
      - record: starsieve:expected
        expr: >
          group by (job, namespace, instance) (up{job=~"starsieve.*"} or max_over_time(starsieve_ready[1d]))
      - alert: StarsieveDown
        expr: >
          (group by (job, namespace) (starsieve:expected) unless on (job, namespace) starsieve_ready == 1)
          or absent(starsieve:expected)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No worker is ready. A worker logs the cause as it exits; `starsieve doctor` checks Kafka and Redis.
      - alert: StarsieveWorkerDown
        expr: (up == 0 and on (job, namespace, instance) starsieve:expected) or starsieve_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is down or not ready."
      - alert: StarsieveShardsUnowned
        expr: sum by (job, namespace) (starsieve_shards_owned) < max by (job, namespace) (starsieve_shards)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Some shards have no owner, so their profiles get no decisions.
      - alert: StarsieveInputLagging
        expr: sum by (job, namespace) (starsieve_input_lag_records) > 100000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Producers outrun the workers. Add workers or input partitions.
      # A worker finds the loss as it starts, before its first scrape, so a counter may be new and yet above zero.
      - alert: StarsieveInputExpired
        expr: >
          increase(starsieve_input_expired_total[1h]) > 0
          or (starsieve_input_expired_total > 0 unless starsieve_input_expired_total offset 1h > 0)
        labels: { severity: critical }
        annotations:
          summary: "Kafka deleted records of {{ $labels.topic }} before they were read. Send them again, and raise its retention."
      - alert: StarsieveDecisionsLate
        expr: histogram_quantile(0.99, sum by (job, namespace, le) (rate(starsieve_latency_seconds_bucket[5m]))) > 5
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
        expr: sum by (job, namespace) (increase(starsieve_dead_letters_total[15m])) > 10
        labels: { severity: warning }
        annotations:
          summary: Records are being refused. `starsieve dead-letters list` shows why.
      - alert: StarsieveSourcesFailing
        expr: max by (job, namespace) (starsieve_sources_failing) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: A source cannot be polled. `starsieve source list` shows why.
      - alert: StarsieveDestinationsFailing
        expr: max by (job, namespace) (starsieve_destinations_failing) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A destination takes no messages. `starsieve destination list` shows why.
      - alert: StarsieveMessagesExpired
        expr: >
          increase(starsieve_messages_expired_total[1h]) > 0
          or (starsieve_messages_expired_total > 0 unless starsieve_messages_expired_total offset 1h > 0)
        labels: { severity: critical }
        annotations:
          summary: Decisions left the history before their destination took them.
