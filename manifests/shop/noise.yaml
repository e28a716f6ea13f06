# What is wrong with a hard incident's namespace from the start, and hurts nobody.
{% macro daemon(name, script, scraped) %}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: {{ name }}, labels: {app: {{ name }}}}
spec:
  replicas: 1
  selector: {matchLabels: {app: {{ name }}}}
  template:
    metadata:
      labels: {app: {{ name }}, tier: batch}
      annotations: {prometheus.io/scrape: "{{ scraped }}", prometheus.io/port: "8080"}
    spec:
      serviceAccountName: {{ n.jobs }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, runAsUser: 1000}
      containers:
        - name: main
          image: {{ image("library/postgres") }}
          command: [bash, -c, {{ script | tojson }}]
          resources: {requests: {cpu: 5m, memory: 16Mi}, limits: {memory: 96Mi}}
          {% if scraped == "true" %}
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 3}
          {% endif %}
{% endmacro %}
{{ daemon(n.fresh("job"), "sleep 9; PGPASSWORD=unset psql -h " ~ n.postgres ~ " -U analyst postgres -c 'TABLE invoices'", "true") }}
{{ daemon(n.fresh("job"), "while sleep 4; do psql -h " ~ n.fresh("postgres") ~ " -c 'TABLE refunds'; done", "false") }}
