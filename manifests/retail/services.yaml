# Teams set their services up differently, so no value stands out merely by being unlike its neighbours'.
{% import "shop/parts.yaml" as parts with context %}
{% for name, workload in app.workloads.items() if name in releases %}
{% set upstreams = workload.calls | select("in", releases) | list %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n[name ~ "-config"] }}}
data:
  {% for upstream in upstreams %}
  {{ upstream | upper }}_URL: http://{{ n[upstream] }}:8080
  {% endfor %}
  {% if upstreams %}
  HTTP_TIMEOUT_SECONDS: "{{ workload.timeout + pick([-0.3, 0, 0.25]) }}"
  CONNECT_TIMEOUT_SECONDS: "{{ pick([0.8, 0.9, 1]) }}"
  HTTP_RETRIES: "{{ pick([1, 1, 2]) }}"
  RETRY_ON: connect-failure
  RETRY_BACKOFF_SECONDS: "{{ pick([0.02, 0.05, 0.1]) }}"
  {% endif %}
  {% if "postgres" in workload.calls %}
  PGHOST: {{ n.postgres }}
  PGUSER: shop
  PGDATABASE: postgres
  DB_POOL_SIZE: "{{ pick([3, 4, 5]) }}"
  DB_TIMEOUT_SECONDS: "{{ pick([1.8, 2, 2.2]) }}"
  {% endif %}
  {% if "valkey" in workload.calls %}
  VALKEY_URL: redis://{{ n.valkey }}:6379
  VALKEY_TIMEOUT_SECONDS: "{{ pick([1.2, 1.5, 2]) }}"
  {% endif %}
  {% if name == "order-worker" %}
  ORDERS_PER_SECOND: "{{ pick([8, 9]) }}"
  {% elif name == "payment" %}
  IDEMPOTENCY_KEY_SECONDS: "20"
  {% elif name == "inventory" %}
  LABEL_BLOCK: {{ pick(["L-31", "L-32"]) }}
  {% endif %}
{{ parts.deployment(name, metrics_port=8080) }}
      serviceAccountName: {{ n["apps"] }}
      containers:
        - name: {{ name }}
          image: {{ image("retail/" ~ name, releases[name]) }}
          envFrom: [{configMapRef: {name: {{ n["telemetry"] }}}}, {configMapRef: {name: {{ n[name ~ "-config"] }}}}]
          env:
{{ parts.telemetry_env(name) }}
{% if "postgres" in workload.calls %}
{{ parts.secret_env("PGPASSWORD", "postgres-credentials", "password") }}
{% endif %}
{% if "valkey" in workload.calls %}
{{ parts.secret_env("VALKEY_PASSWORD", "valkey-credentials", "password") }}
{% endif %}
          ports: [{name: http, containerPort: 8080}]
          startupProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 1, timeoutSeconds: 3, failureThreshold: {{ pick([60, 90, 120]) }}}
          readinessProbe: {httpGet: {path: {{ pick(["/readyz", "/healthz"]) }}, port: {{ pick(["http", 8080]) }}}, periodSeconds: {{ pick([5, 7, 10]) }}, timeoutSeconds: {{ pick([3, 4]) }}}
          {% if pick([true, true, false]) %}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: {{ pick([15, 20, 30]) }}, timeoutSeconds: {{ pick([3, 5]) }}}
          {% endif %}
          resources: {requests: {cpu: {{ pick([10, 20, 25, 30]) }}m, memory: {{ pick([48, 64, 72, 96]) }}Mi}, limits: {memory: {{ pick([144, 160, 192, 256]) }}Mi}}
{{ parts.drain() }}
{% endfor %}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ n["config-sync"] }}, labels: {app: {{ n["config-sync"] }}}}
spec:
  replicas: 1
  selector: {matchLabels: {app: {{ n["config-sync"] }}}}
  template:
    metadata: {labels: {app: {{ n["config-sync"] }}, tier: platform}}
    spec:
      serviceAccountName: {{ n["config-sync"] }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, runAsUser: 1000}
      containers:
        - name: config-sync
          image: {{ image("retail/config-sync") }}
          env: [{name: SOURCE_CONFIGMAP, value: {{ n["desired-state"] }}}]
          resources: {requests: {cpu: 5m, memory: 16Mi}, limits: {memory: 64Mi}}
