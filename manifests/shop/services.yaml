{% import "parts.yaml" as parts %}
{% for name, workload in app.workloads.items() if name in releases %}
{% set upstreams = workload.calls | select("in", releases) | list %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ name }}-config}
data:
  {% for upstream in upstreams %}
  {{ upstream | upper }}_URL: http://{{ upstream }}:8080
  {% endfor %}
  {% if upstreams %}
  HTTP_TIMEOUT_SECONDS: "{{ workload.timeout }}"
  CONNECT_TIMEOUT_SECONDS: "0.8"
  HTTP_RETRIES: "1"
  {% endif %}
  {% if "postgres" in workload.calls %}
  PGHOST: postgres
  PGUSER: shop
  PGDATABASE: postgres
  DB_POOL_SIZE: "4"
  DB_TIMEOUT_SECONDS: "2"
  {% endif %}
  {% if "valkey" in workload.calls %}
  VALKEY_URL: redis://valkey:6379
  VALKEY_TIMEOUT_SECONDS: "1.5"
  {% endif %}
  {% if name == "checkout" %}
  TAX_RATES_CONFIGMAP: tax-rates
  {% endif %}
{{ parts.deployment(name, metrics_port=8080) }}
      serviceAccountName: {{ "checkout" if name == "checkout" else "apps" }}
      containers:
        - name: {{ name }}
          image: {{ image("shop/" ~ name, releases[name]) }}
          envFrom: [{configMapRef: {name: telemetry}}, {configMapRef: {name: {{ name }}-config}}]
          env:
{{ parts.telemetry_env(name) }}
{% if "postgres" in workload.calls %}
{{ parts.secret_env("PGPASSWORD", "postgres-credentials", "password") }}
{% endif %}
{% if "valkey" in workload.calls %}
{{ parts.secret_env("VALKEY_PASSWORD", "valkey-credentials", "password") }}
{% endif %}
{% if name == "payment" %}
{{ parts.secret_env("LEDGER_SIGNING_KEY", "ledger", "signing-key") }}
{% endif %}
          ports: [{name: http, containerPort: 8080}]
{{ parts.probes("httpGet: {path: /readyz, port: http}", "httpGet: {path: /healthz, port: http}") }}
{{ parts.resources(64, 192) }}
{{ parts.drain() }}
{% endfor %}
