{% import "parts.yaml" as parts with context %}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n["postgres-config"] }}}
data:
  postgresql.conf: {{ file("postgresql.conf") | tojson }}
  start.sh: {{ file("postgres-start.sh") | tojson }}
  schema.sql: {{ file("schema.sql") | tojson }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ n["postgres-data"] }}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{ parts.deployment("postgres", "Recreate", uid=999, group=999) }}
      serviceAccountName: {{ n["apps"] }}
      containers:
        - name: postgres
          image: {{ image("library/postgres") }}
          command: [bash, /etc/postgres/start.sh]
          env:
            - {name: PGDATA, value: /data/postgres}
{{ parts.secret_env("SHOP_PASSWORD", "postgres-credentials", "password") }}
          ports: [{name: postgres, containerPort: 5432}]
{{ parts.probes("tcpSocket: {port: postgres}") }}
{{ parts.resources(96, 256) }}
          # At SIGTERM it would wait for its clients to leave.
          lifecycle: {preStop: {exec: {command: [bash, -c, kill -INT 1]}}}
          volumeMounts: [{name: config, mountPath: /etc/postgres}, {name: data, mountPath: /data}]
      volumes:
        - {name: config, configMap: {name: {{ n["postgres-config"] }}}}
        - {name: data, persistentVolumeClaim: {claimName: {{ n["postgres-data"] }}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ n["valkey-config"] }}}
data:
  valkey.conf: |
    port 6379
    bind 0.0.0.0
    maxmemory 32mb
    maxmemory-policy volatile-lru
    save ""
{{ parts.deployment("valkey", "Recreate") }}
      serviceAccountName: {{ n["apps"] }}
      containers:
        - name: valkey
          image: {{ image("library/valkey") }}
          args: [/etc/valkey/valkey.conf, --requirepass, $(VALKEY_PASSWORD)]
          env:
{{ parts.secret_env("VALKEY_PASSWORD", "valkey-credentials", "password") }}
          ports: [{name: valkey, containerPort: 6379}]
{{ parts.probes("tcpSocket: {port: valkey}") }}
{{ parts.resources(32, 96) }}
          volumeMounts: [{name: config, mountPath: /etc/valkey}]
      volumes: [{name: config, configMap: {name: {{ n["valkey-config"] }}}}]
