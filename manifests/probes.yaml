# One part of the experiments that tell what a cluster can do.
{% macro metadata(role) %}
metadata: {name: {{ id }}-{{ part }}, namespace: kubedrill, labels: {probe: {{ id }}, role: {{ role }}}}
{% endmacro %}
{% macro pod(role, arguments) %}
---
apiVersion: v1
kind: Pod
{{ metadata(role) }}
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  containers:
    - name: probe
      image: {{ image("infra/monitoring") }}
      args: {{ (["monitoring.probe"] + arguments) | tojson }}
{% endmacro %}
{% macro policy(role, direction, ports) %}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ metadata(role) }}
spec:
  podSelector: {matchLabels: {probe: {{ id }}, role: {{ role }}}}
  policyTypes: [{{ direction }}]
  {{ direction | lower }}: [{ports: [{% for port in ports %}{port: {{ port }}}, {% endfor %}]}]
{% endmacro %}
{% if part == "server" %}
{{ policy("server", "Ingress", [8080, 8082]) }}
{{ pod("server", ["serve"]) }}
{% elif part in ("client", "neighbour") %}
{{ policy("client", "Egress", [8080, 8081]) }}
{{ pod("client", ["call", address]) }}
  {% if apart %}
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {probe: {{ id }}, role: server}}}
  {% endif %}
{% elif part == "claim" %}
apiVersion: v1
kind: PersistentVolumeClaim
{{ metadata("claim") }}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{% else %}
{{ pod("writer", ["write"]) }}
      volumeMounts: [{name: data, mountPath: /data}]
  securityContext: {runAsUser: 999, fsGroup: 999}
  volumes: [{name: data, persistentVolumeClaim: {claimName: {{ id }}-claim}}]
{% endif %}
