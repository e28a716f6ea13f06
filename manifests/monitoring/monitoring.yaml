# Shared by all incidents, and kept on the first node so that a fault on another cannot blind it.
{% macro workload(name, namespace, port, repository, args, probe) %}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ name }}, namespace: {{ namespace }}}
---
apiVersion: v1
kind: Service
metadata: {name: {{ name }}, namespace: {{ namespace }}}
spec:
  selector: {app: {{ name }}}
  ports: [{name: http, port: {{ port }}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ name }}, namespace: {{ namespace }}}
spec:
  selector: {matchLabels: {app: {{ name }}}}
  template:
    metadata: {labels: {app: {{ name }}}}
    spec:
      serviceAccountName: {{ name }}
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]
      containers:
        - name: {{ name }}
          image: {{ image(repository) }}
          args: {{ args | tojson }}
          ports: [{name: http, containerPort: {{ port }}}]
          startupProbe: {{ "{" }}{{ probe }}, periodSeconds: 1, timeoutSeconds: 3, failureThreshold: 120}
          resources: {requests: {cpu: 100m, memory: 64Mi}}
{% endmacro %}
{% macro reader(name, rules) %}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "monitoring:{{ name }}"}
rules: {{ rules | tojson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "monitoring:{{ name }}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "monitoring:{{ name }}"}
subjects: [{kind: ServiceAccount, name: {{ name }}, namespace: monitoring}]
{% endmacro %}
{% for namespace in ["monitoring", "kubedrill"] %}
---
apiVersion: v1
kind: Namespace
metadata: {name: {{ namespace }}}
{% endfor %}
{{ reader("rollouts", [{"apiGroups": ["apps"], "resources": ["deployments"], "verbs": ["list", "watch"]}]) }}
{{ reader("prometheus", [
  {"apiGroups": [""], "resources": ["pods", "nodes"], "verbs": ["list", "watch"]},
  {"apiGroups": [""], "resources": ["nodes/metrics"], "verbs": ["get"]}]) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: prometheus, namespace: monitoring}
data:
  prometheus.yaml: {{ file("prometheus.yaml") | tojson }}
  alerts.yaml: {{ file("alerts.yaml") | tojson }}
{{ workload("prometheus", "monitoring", 9090, "infra/prometheus",
  ["--config.file=/etc/prometheus/prometheus.yaml", "--storage.tsdb.path=/data", "--storage.tsdb.retention.time=2h"],
  "httpGet: {path: /-/ready, port: http}") }}
          volumeMounts: [{name: config, mountPath: /etc/prometheus}, {name: data, mountPath: /data}]
      volumes: [{name: config, configMap: {name: prometheus}}, {name: data, emptyDir: {}}]
{% set listening = "tcpSocket: {port: http}" %}
{{ workload("rollouts", "monitoring", 8080, "infra/monitoring", ["monitoring.rollouts"], listening) }}
{{ workload("otel-collector", "monitoring", 4318, "infra/monitoring", ["monitoring.collector"], listening) }}
{{ workload("traffic", "kubedrill", 8080, "infra/monitoring", ["monitoring.traffic"], listening) }}
