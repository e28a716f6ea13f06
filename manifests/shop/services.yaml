{% import "parts.yaml" as parts with context %}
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
  HTTP_TIMEOUT_SECONDS: "{{ workload.timeout }}"
  CONNECT_TIMEOUT_SECONDS: "0.8"
  HTTP_RETRIES: "1"
  RETRY_ON: connect-failure
  RETRY_BACKOFF_SECONDS: "0.05"
  {% endif %}
  {% if "postgres" in workload.calls %}
  PGHOST: {{ n.postgres }}
  PGUSER: shop
  PGDATABASE: postgres
  DB_POOL_SIZE: "4"
  DB_TIMEOUT_SECONDS: "2"
  {% endif %}
  {% if "valkey" in workload.calls %}
  VALKEY_URL: redis://{{ n.valkey }}:6379
  VALKEY_TIMEOUT_SECONDS: "1.5"
  {% endif %}
  {% if name == "checkout" %}
  TAX_RATES_CONFIGMAP: {{ n["tax-rates"] }}
  {% endif %}
{{ parts.deployment(name, metrics_port=8080) }}
      serviceAccountName: {{ n["checkout" if name == "checkout" else "apps"] }}
      containers:
        - name: {{ name }}
          image: {{ image("shop/" ~ name, releases[name]) }}
          envFrom: [{configMapRef: {name: {{ n["telemetry"] }}}}, {configMapRef: {name: {{ n[name ~ "-config"] }}}}]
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
