# What the shop's namespace holds before any pod starts.
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: {{ n["compute"] }}}
spec:
  scopes: [NotTerminating]
  hard: {requests.cpu: "1", requests.memory: 2Gi, limits.memory: 5Gi, pods: "30"}
---
apiVersion: v1
kind: LimitRange
metadata: {name: {{ n["container-defaults"] }}}
spec:
  limits:
    - {type: Container, default: {memory: 256Mi}, defaultRequest: {cpu: 25m, memory: 64Mi}}
{% for name, key in [("postgres-credentials", "password"), ("valkey-credentials", "password"), ("ledger", "signing-key")] %}
---
apiVersion: v1
kind: Secret
metadata: {name: {{ n[name] }}}
data: {{ "{" }}{{ key }}: "{{ password() }}"}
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
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n["tax-rates"] }}}
data: {DE: "0.19", FR: "0.20", GB: "0.20", JP: "0.10", US: "0.07"}
{% for name in ["apps", "checkout", "jobs"] %}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ n[name] }}}
automountServiceAccountToken: {{ name != "apps" }}
{% endfor %}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ n["tax-rates-reader"] }}}
rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [{{ n["tax-rates"] }}], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ n["checkout-tax-rates"] }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ n["tax-rates-reader"] }}}
subjects: [{kind: ServiceAccount, name: {{ n.checkout }}, namespace: {{ namespace }}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ n.maintenance }}}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ n.maintenance }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ n.maintenance }}}
subjects: [{kind: ServiceAccount, name: {{ n.jobs }}, namespace: {{ namespace }}}]
