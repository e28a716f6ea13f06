# What is wrong with a hard incident's namespace from the start, and hurts nobody.
{% macro job(name, script) %}
---
apiVersion: batch/v1
kind: Job
metadata: {name: {{ name }}, labels: {app: {{ name }}}}
spec:
  backoffLimit: 1000
  template:
    metadata: {labels: {app: {{ name }}}}
    spec:
      restartPolicy: OnFailure
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: {{ image("library/postgres") }}
          command: [bash, -c, {{ script | tojson }}]
          resources: {requests: {cpu: 5m, memory: 16Mi}, limits: {cpu: 500m, memory: 96Mi}}
{% endmacro %}
{{ job(n.fresh("job"), "sleep 9; psql -h " ~ n.fresh("reports-db") ~ " -c 'TABLE invoices'") }}
{{ job(n.fresh("job"), "while sleep 4; do psql -h " ~ n.fresh("reports-db") ~ " -c 'TABLE refunds'; done") }}
