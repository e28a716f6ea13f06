{{- $labels := include "labels" (list . "gitea-valkey") -}}
apiVersion: v1
kind: ConfigMap
metadata: {name: gitea-valkey-config}
data:
  valkey.conf: |
    bind 0.0.0.0
    protected-mode no
    maxmemory 32mb
    maxmemory-policy volatile-lru
    save ""
---
apiVersion: v1
kind: Service
metadata: {name: gitea-valkey}
spec:
  selector: {{ $labels }}
  ports: [{name: valkey, port: 6379}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gitea-valkey, labels: {{ $labels }}}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata: {labels: {{ $labels }}}
    spec:
      enableServiceLinks: false
      terminationGracePeriodSeconds: 3
      containers:
        - name: valkey
          image: {{ .Values.images.valkey }}
          args: [/etc/valkey/valkey.conf]
          ports: [{name: valkey, containerPort: 6379}]
          readinessProbe: {tcpSocket: {port: valkey}, periodSeconds: 2}
          resources: {requests: {cpu: 25m, memory: 32Mi}, limits: {memory: 96Mi}}
          volumeMounts: [{name: config, mountPath: /etc/valkey}]
      volumes: [{name: config, configMap: {name: gitea-valkey-config}}]
