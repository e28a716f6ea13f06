{{- $labels := include "labels" (list . "gitea-postgres") -}}
apiVersion: v1
kind: ConfigMap
metadata: {name: gitea-postgres-config}
data: {{- (.Files.Glob "files/{postgresql.conf,postgres.sh}").AsConfig | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata: {name: gitea-postgres}
spec:
  selector: {{ $labels }}
  ports: [{name: postgres, port: 5432}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: gitea-postgres, labels: {{ $labels }}}
spec:
  serviceName: gitea-postgres
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata: {labels: {{ $labels }}}
    spec:
      enableServiceLinks: false
      terminationGracePeriodSeconds: 3
      securityContext: {runAsUser: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: postgres
          image: {{ .Values.images.postgres }}
          command: [bash, /etc/postgres/postgres.sh]
          env:
            - {name: PGDATA, value: /data/postgres}
            - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: gitea-credentials, key: database-password}}}
          ports: [{name: postgres, containerPort: 5432}]
          readinessProbe: {tcpSocket: {port: postgres}, periodSeconds: 2}
          # At SIGTERM it would wait for its clients to leave.
          lifecycle: {preStop: {exec: {command: [bash, -c, kill -INT 1]}}}
          resources: {requests: {cpu: 30m, memory: 64Mi}, limits: {memory: 256Mi}}
          volumeMounts: [{name: config, mountPath: /etc/postgres}, {name: data, mountPath: /data}]
      volumes: [{name: config, configMap: {name: gitea-postgres-config}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
