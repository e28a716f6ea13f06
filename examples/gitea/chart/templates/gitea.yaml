{{- $labels := include "labels" (list . "gitea") -}}
apiVersion: v1
kind: Secret
metadata: {name: gitea-credentials}
stringData:
  database-password: {{ .Values.databasePassword | quote }}
  secret-key: {{ .Values.secretKey | quote }}
  first-login: {{ .Values.firstUser.password | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: gitea-env}
data:
  ROOT_URL: http://{{ .Values.host }}/
  DB_HOST: gitea-postgres:5432
  SESSIONS_URL: redis://gitea-valkey:6379/0
---
apiVersion: v1
kind: ConfigMap
metadata: {name: gitea-config}
data: {{- (.Files.Glob "files/{app.ini,start.sh}").AsConfig | nindent 2 }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: gitea-data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: gitea}
spec:
  selector: {{ $labels }}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: gitea}
spec:
  rules:
    - host: {{ .Values.host }}
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: gitea, port: {name: http}}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gitea, labels: {{ $labels }}}
spec:
  strategy: {type: Recreate}  # Two must not share the repositories.
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata: {labels: {{ $labels }}}
    spec:
      enableServiceLinks: false
      terminationGracePeriodSeconds: 3
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      containers:
        - name: gitea
          {{- include "gitea" . | nindent 10 }}
          args: [web]
          ports: [{name: http, containerPort: 3000}]
          readinessProbe: {httpGet: {path: /api/v1/version, port: http}, periodSeconds: 2, timeoutSeconds: 2}
      volumes:
        - {name: config, configMap: {name: gitea-config}}
        - {name: data, persistentVolumeClaim: {claimName: gitea-data}}
