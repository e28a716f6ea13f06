# Shared by all incidents. On a cluster of ours it stays on the first node, where no fault can blind it.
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
      {% if pinned %}
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]
      {% endif %}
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
metadata: {name: "shop-monitoring:{{ name }}"}
rules: {{ rules | tojson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "shop-monitoring:{{ name }}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "shop-monitoring:{{ name }}"}
subjects: [{kind: ServiceAccount, name: {{ name }}, namespace: shop-monitoring}]
{% endmacro %}
{% for namespace in ["shop-monitoring", "kubedrill"] %}
---
apiVersion: v1
kind: Namespace
metadata: {name: {{ namespace }}, labels: {pod-security.kubernetes.io/enforce: baseline}}
{% endfor %}
{% set watching = ["list", "watch"] %}
{{ reader("rollouts", [
  {"apiGroups": [""], "resources": ["pods", "nodes", "resourcequotas", "persistentvolumeclaims"], "verbs": watching},
  {"apiGroups": ["apps"], "resources": ["deployments", "replicasets", "statefulsets", "daemonsets"], "verbs": watching},
  {"apiGroups": ["batch"], "resources": ["jobs", "cronjobs"], "verbs": watching},
  {"apiGroups": ["autoscaling"], "resources": ["horizontalpodautoscalers"], "verbs": watching},
  {"apiGroups": ["policy"], "resources": ["poddisruptionbudgets"], "verbs": watching}]) }}
{{ reader("prometheus", [
  {"apiGroups": [""], "resources": ["pods", "nodes"], "verbs": ["list", "watch"]},
  {"apiGroups": [""], "resources": ["nodes/metrics"], "verbs": ["get"]}]) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: prometheus, namespace: shop-monitoring}
data:
  prometheus.yaml: {{ file("prometheus.yaml") | tojson }}
  alerts.yaml: {{ file("alerts.yaml") | tojson }}
  standard-alerts.yaml: {{ rendered("standard-alerts.yaml") | tojson }}
# Rules search every series of the open block each second, those of past incidents too, so blocks are short.
{{ workload("prometheus", "shop-monitoring", 9090, "infra/prometheus",
  ["--config.file=/etc/prometheus/prometheus.yaml", "--storage.tsdb.path=/data", "--storage.tsdb.retention.time=2h",
   "--storage.tsdb.min-block-duration=10m", "--storage.tsdb.max-block-duration=10m"],
  "httpGet: {path: /-/ready, port: http}") }}
          volumeMounts: [{name: config, mountPath: /etc/prometheus}, {name: data, mountPath: /data}]
      volumes: [{name: config, configMap: {name: prometheus}}, {name: data, emptyDir: {}}]
{% set listening = "tcpSocket: {port: http}" %}
{{ workload("rollouts", "shop-monitoring", 8080, "infra/monitoring", ["monitoring.state_exporter"], listening) }}
{{ workload("otel-collector", "shop-monitoring", 4318, "infra/monitoring", ["monitoring.collector"], listening) }}
{{ workload("traffic", "kubedrill", 8080, "infra/monitoring", ["monitoring.traffic"], listening) }}
