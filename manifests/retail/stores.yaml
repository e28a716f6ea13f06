{% import "shop/parts.yaml" as parts with context %}
{% set settings %}{% include "shop/postgresql.conf" %}{% endset %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n["postgres-config"] }}}
data:
  postgresql.conf: {{ (settings ~ "max_connections = 80\njit = off\n") | replace("max_connections = 40\n", "") | tojson }}
  start.sh: {{ file("postgres-start.sh") | tojson }}
  schema.sql: {{ file("schema.sql") | tojson }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n["valkey-config"] }}}
data:
  valkey.conf: |
    port 6379
    bind 0.0.0.0
    dir /data
    appendonly yes
    save ""
    maxmemory-policy noeviction
    maxmemory {{ pick([40, 48, 64]) }}mb
{% for store in ["postgres", "valkey"] %}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ n[store ~ "-data"] }}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ pick([1, 2, 5]) }}Gi}}}
{{ parts.deployment(store, "Recreate", uid=999, group=999) }}
      serviceAccountName: {{ n["apps"] }}
      containers:
        - name: {{ store }}
          image: {{ image("library/" ~ store) }}
          ports: [{name: {{ store }}, containerPort: {{ app.workloads[store].port }}}]
{{ parts.probes("tcpSocket: {port: " ~ store ~ "}") }}
{{ parts.resources(pick([80, 96, 128]), pick([256, 320])) }}
          volumeMounts: [{name: config, mountPath: /etc/{{ store }}}, {name: data, mountPath: /data}]
          {% if store == "postgres" %}
          command: [bash, /etc/postgres/start.sh]
          # At SIGTERM it would wait for its clients to leave.
          lifecycle: {preStop: {exec: {command: [bash, -c, kill -INT 1]}}}
          env:
            - {name: PGDATA, value: /data/postgres}
{{ parts.secret_env("SHOP_PASSWORD", "postgres-credentials", "password") }}
          {% else %}
          args: [/etc/valkey/valkey.conf, --requirepass, $(REDISCLI_AUTH)]
          env:
{{ parts.secret_env("REDISCLI_AUTH", "valkey-credentials", "password") }}
          {% endif %}
      volumes:
        - {name: config, configMap: {name: {{ n[store ~ "-config"] }}}}
        - {name: data, persistentVolumeClaim: {claimName: {{ n[store ~ "-data"] }}}}
{% endfor %}
