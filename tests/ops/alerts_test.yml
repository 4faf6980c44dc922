# For `promtool test rules`: every alert is silent on a healthy worker, and fires on a sick one.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - name: healthy
    interval: 1m
    input_series:
      - { series: 'up{job="starsieve"}', values: 1x70 }
      - { series: 'starsieve_ready{job="starsieve"}', values: 1x70 }
      - { series: 'starsieve_shards{job="starsieve"}', values: 8x70 }
      - { series: 'starsieve_shards_owned{job="starsieve",instance="a"}', values: 4x70 }
      - { series: 'starsieve_shards_owned{job="starsieve",instance="b"}', values: 4x70 }
      - { series: 'starsieve_input_lag_records{job="starsieve"}', values: 500x70 }
      - { series: 'starsieve_latency_seconds_bucket{job="starsieve",le="0.1"}', values: 0+100x70 }
      - { series: 'starsieve_latency_seconds_bucket{job="starsieve",le="+Inf"}', values: 0+100x70 }
      - { series: 'starsieve_snapshot_failures_total{job="starsieve"}', values: 3x70 }
      - { series: 'starsieve_dead_letters_total{job="starsieve"}', values: 50x70 }
      - { series: 'starsieve_input_expired_total{job="starsieve"}', values: 0x70 }
      - { series: 'starsieve_sources_failing{job="starsieve"}', values: 0x70 }
      - { series: 'starsieve_destinations_failing{job="starsieve"}', values: 0x70 }
      - { series: 'starsieve_messages_expired_total{job="starsieve"}', values: 0x70 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 70m, exp_samples: [] }
  - name: sick
    interval: 1m
    input_series:
      - { series: 'starsieve_ready{job="starsieve"}', values: 0x70 }
      - { series: 'starsieve_shards{job="starsieve"}', values: 8x70 }
      - { series: 'starsieve_shards_owned{job="starsieve"}', values: 4x70 }
      - { series: 'starsieve_input_lag_records{job="starsieve"}', values: 500000x70 }
      - { series: 'starsieve_latency_seconds_bucket{job="starsieve",le="15"}', values: 0x70 }
      - { series: 'starsieve_latency_seconds_bucket{job="starsieve",le="+Inf"}', values: 0+100x70 }
      - { series: 'starsieve_snapshot_failures_total{job="starsieve"}', values: 0+5x70 }
      - { series: 'starsieve_dead_letters_total{job="starsieve"}', values: 0+5x70 }
      - { series: 'starsieve_input_expired_total{job="starsieve"}', values: 0+5x70 }
      - { series: 'starsieve_sources_failing{job="starsieve"}', values: 1x70 }
      - { series: 'starsieve_destinations_failing{job="starsieve"}', values: 1x70 }
      - { series: 'starsieve_messages_expired_total{job="starsieve"}', values: 0+1x70 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 70m
        exp_samples: [{ labels: "{}", value: 11 }]
  - name: deployments are down beside one that is up
    interval: 1m
    input_series:
      - { series: 'starsieve_ready{job="news",namespace="a",instance="1"}', values: 1x30 }
      - { series: 'starsieve_ready{job="news",namespace="vanished",instance="2"}', values: 1x10 stale }
      - { series: 'starsieve_ready{job="threats",instance="3"}', values: 1x10 stale }
      - { series: 'up{job="threats",instance="3"}', values: 1x10 0x19 }
      - { series: 'up{job="starsieve-never-started",instance="4"}', values: 0x30 }
      - { series: 'up{job="another-product",instance="5"}', values: 0x30 }
    promql_expr_test:
      - expr: count by (job, namespace) (ALERTS{alertname="StarsieveDown",alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{job="news",namespace="vanished"}', value: 1 }
          - { labels: '{job="threats"}', value: 1 }
          - { labels: '{job="starsieve-never-started"}', value: 1 }
      - expr: count by (instance) (ALERTS{alertname="StarsieveWorkerDown",alertstate="firing"})
        eval_time: 30m
        exp_samples: [{ labels: '{instance="3"}', value: 1 }, { labels: '{instance="4"}', value: 1 }]
  - name: nothing is scraped at all
    promql_expr_test:
      - { expr: 'count(ALERTS{alertname="StarsieveDown",alertstate="firing"})', eval_time: 5m, exp_samples: [{ value: 1 }] }
  - name: a worker comes back to find its input expired
    interval: 1m
    input_series:
      - { series: 'starsieve_input_expired_total{topic="news"}', values: _x9 40x120 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertname="StarsieveInputExpired"})', eval_time: 15m, exp_samples: [{ value: 1 }] }
      - { expr: 'count(ALERTS{alertname="StarsieveInputExpired"})', eval_time: 2h, exp_samples: [] }
