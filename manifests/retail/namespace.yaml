# What the expert shop's namespace holds before any pod starts.
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: {{ n["compute"] }}}
spec:
  scopes: [NotTerminating]
  hard: {requests.cpu: {{ pick(["1500m", "1800m", "2"]) | tojson }}, requests.memory: {{ pick(["3Gi", "4Gi"]) }}, limits.memory: {{ pick(["9Gi", "12Gi"]) }}, pods: "{{ pick([36, 40, 45]) }}"}
---
apiVersion: v1
kind: LimitRange
metadata: {name: {{ n["container-defaults"] }}}
spec:
  limits:
    - {type: Container, default: {memory: {{ pick(["192Mi", "256Mi"]) }}}, defaultRequest: {cpu: 25m, memory: 64Mi}}
{% for name in ["postgres-credentials", "valkey-credentials"] %}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ n[name] }}}
data: {password: "{{ password() }}"}
{% endfor %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n["telemetry"] }}}
data:
  OTEL_EXPORTER_OTLP_ENDPOINT: http://otel-collector.shop-monitoring.svc.cluster.local.:4318
  OTEL_EXPORTER_OTLP_TIMEOUT: "2"
  OTEL_BSP_SCHEDULE_DELAY: "2000"
  LOG_LEVEL: INFO
{% for name in ["apps", "jobs", "config-sync"] %}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ n[name] }}}
automountServiceAccountToken: {{ name == "config-sync" }}
{% endfor %}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ n["config-sync"] }}}
rules: [{apiGroups: [""], resources: [configmaps, services], verbs: [get, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ n["config-sync"] }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ n["config-sync"] }}}
subjects: [{kind: ServiceAccount, name: {{ n["config-sync"] }}, namespace: {{ namespace }}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n["desired-state"] }}}
data:
  {% for role in ["cart", "inventory", "payment"] %}
  services.{{ n[role] }}: '{"spec": {"ports": [{"name": "http", "port": 8080, "targetPort": 8080}]}}'
  {% endfor %}
