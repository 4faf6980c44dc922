apiVersion: 1
providers:
  - name: starsieve
    type: file
    options:
      path: /etc/grafana/dashboards
