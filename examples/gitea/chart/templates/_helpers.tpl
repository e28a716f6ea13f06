{{/* Takes the chart's context and a part's name. */}}
{{- define "labels" -}}
{app.kubernetes.io/name: {{ index . 1 }}, app.kubernetes.io/instance: {{ (first .).Release.Name }}}
{{- end }}

{{/* What a container needs to run Gitea. */}}
{{- define "gitea" -}}
image: {{ .Values.images.gitea }}
command: [bash, /etc/gitea/start.sh]
envFrom: [{configMapRef: {name: gitea-env}}]
env:
  - {name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: gitea-credentials, key: database-password}}}
  - {name: SECRET_KEY, valueFrom: {secretKeyRef: {name: gitea-credentials, key: secret-key}}}
  - {name: FIRST_PASSWORD, valueFrom: {secretKeyRef: {name: gitea-credentials, key: first-login}}}
resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 384Mi}}
volumeMounts: [{name: config, mountPath: /etc/gitea}, {name: data, mountPath: /data}]
{{- end }}
