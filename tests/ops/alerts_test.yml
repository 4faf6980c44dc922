# For `promtool test rules`: every alert is silent on a healthy worker, and fires on a sick one.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - name: healthy
    interval: 1m
    input_series:
      - { series: 'up{job="starsieve"}', values: 1x30 }
      - { series: 'starsieve_ready{job="starsieve"}', values: 1x30 }
      - { series: 'starsieve_shards{job="starsieve"}', values: 8x30 }
      - { series: 'starsieve_shards_owned{job="starsieve",instance="a"}', values: 4x30 }
      - { series: 'starsieve_shards_owned{job="starsieve",instance="b"}', values: 4x30 }
      - { series: 'starsieve_input_lag_records{job="starsieve"}', values: 500x30 }
      - { series: 'starsieve_latency_seconds_bucket{job="starsieve",le="0.1"}', values: 0+100x30 }
      - { series: 'starsieve_latency_seconds_bucket{job="starsieve",le="+Inf"}', values: 0+100x30 }
      - { series: 'starsieve_snapshot_failures_total{job="starsieve"}', values: 3x30 }
      - { series: 'starsieve_dead_letters_total{job="starsieve"}', values: 50x30 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }
  - name: sick
    interval: 1m
    input_series:
      - { series: 'starsieve_ready{job="starsieve"}', values: 0x30 }
      - { series: 'starsieve_shards{job="starsieve"}', values: 8x30 }
      - { series: 'starsieve_shards_owned{job="starsieve"}', values: 4x30 }
      - { series: 'starsieve_input_lag_records{job="starsieve"}', values: 500000x30 }
      - { series: 'starsieve_latency_seconds_bucket{job="starsieve",le="15"}', values: 0x30 }
      - { series: 'starsieve_latency_seconds_bucket{job="starsieve",le="+Inf"}', values: 0+100x30 }
      - { series: 'starsieve_snapshot_failures_total{job="starsieve"}', values: 0+5x30 }
      - { series: 'starsieve_dead_letters_total{job="starsieve"}', values: 0+5x30 }
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 30m
        exp_samples: [{ labels: "{}", value: 7 }]
