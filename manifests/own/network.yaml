{% macro policy(role, workload, types="Ingress") %}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ n.fresh(role) }}}
spec:
  podSelector: {matchLabels: {{ labels_of(workload) | tojson }}}
  policyTypes: [{{ types }}]
{% endmacro %}
{% set monitoring = "{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop-monitoring}}}" %}
# A called workload that has no policy gets one, which lets in everybody who could call it.
{% for workload in unguarded %}
{{ policy(workload.metadata.name ~ "-ingress", workload) }}
  ingress: [{from: [{{ "{namespaceSelector: {}}" if workload in public else "{podSelector: {}}, " ~ monitoring }}]}]
{% endfor %}
# Where a team's policies close its pods, these let in what its own cluster would: users, and Prometheus.
{% for workload, port in shut %}
{{ policy("public", workload) }}
  ingress: [{ports: [{port: {{ port }}, protocol: TCP}]}]
{% endfor %}
{% for workload in isolated if workload.spec.template.metadata.get("annotations", {}).get("prometheus.io/scrape") == "true" %}
{{ policy("metrics-scrape", workload) }}
  ingress: [{from: [{{ monitoring }}]}]
{% endfor %}
{% if controller %}
{{ policy("public", controller, "Ingress, Egress") }}
  ingress: [{}]
  egress: [{}]
{% endif %}
