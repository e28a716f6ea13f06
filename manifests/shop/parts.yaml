{# Pieces that the shop's Deployments share. #}
{% macro deployment(name, strategy="RollingUpdate", metrics_port=none, uid=1000, group=none) %}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ n[name] }}, labels: {app: {{ n[name] }}}}
spec:
  replicas: {{ replicas.get(name, 1) }}
  strategy: {type: {{ strategy }}}
  selector: {matchLabels: {app: {{ n[name] }}}}
  template:
    metadata:
      labels: {app: {{ n[name] }}, tier: {{ app.workloads[name].tier }}}
      {% if metrics_port %}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "{{ metrics_port }}"}
      {% endif %}
    spec:
      enableServiceLinks: false
      terminationGracePeriodSeconds: 8
      securityContext: {runAsNonRoot: true, runAsUser: {{ uid }}{% if group %}, fsGroup: {{ group }}, fsGroupChangePolicy: OnRootMismatch{% endif %}}
      dnsConfig: {options: [{name: timeout, value: "1"}, {name: attempts, value: "5"}]}
{% endmacro %}

{% macro probes(check, live=none) %}
          startupProbe: {{ "{" }}{{ check }}, periodSeconds: 1, timeoutSeconds: 3, failureThreshold: 90}
          readinessProbe: {{ "{" }}{{ check }}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {{ "{" }}{{ live or check }}, periodSeconds: 15, timeoutSeconds: 3}
{% endmacro %}

{% macro resources(memory, limit) %}
          resources: {requests: {cpu: 25m, memory: {{ memory }}Mi}, limits: {memory: {{ limit }}Mi}}
{% endmacro %}

{# Serves on while Services stop routing to the pod. #}
{% macro drain() %}
          lifecycle: {preStop: {sleep: {seconds: 2}}}
{% endmacro %}

{% macro telemetry_env(name) %}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: OTEL_SERVICE_NAME, value: {{ n[name] }}}
            - {name: OTEL_RESOURCE_ATTRIBUTES, value: "k8s.namespace.name=$(POD_NAMESPACE),k8s.pod.name=$(POD_NAME)"}
{% endmacro %}

{% macro secret_env(variable, secret, key) %}
            - {name: {{ variable }}, valueFrom: {secretKeyRef: {name: {{ n[secret] }}, key: {{ key }}}}}
{% endmacro %}
