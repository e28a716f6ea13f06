# Where a team's policies close its pods, these let in what its own cluster would: users, and Prometheus.
{% macro policy(role, workload) %}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ fresh(role) }}}
spec:
  podSelector: {matchLabels: {{ labels_of(workload) | tojson }}}
  policyTypes: [Ingress]
{% endmacro %}
{% for workload in fronts %}
{{ policy("public", workload) }}
  ingress: [{ports: [{port: {{ port }}, protocol: TCP}]}]
{% endfor %}
{% for workload in isolated if workload.spec.template.metadata.get("annotations", {}).get("prometheus.io/scrape") == "true" %}
{{ policy("metrics-scrape", workload) }}
  ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop-monitoring}}}]}]
{% endfor %}
