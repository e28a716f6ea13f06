apiVersion: v1
kind: Service
metadata: {name: store}
spec:
  selector: {app.kubernetes.io/name: store}
  ports: [{port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: store}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: store}}
  ingress:
    - from: [{podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [api, stats]}]}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  serviceName: store
  selector: {matchLabels: {app.kubernetes.io/name: store}}
  template:
    metadata: {labels: {app.kubernetes.io/name: store}}
    spec:
      securityContext: {runAsUser: 1000, fsGroup: 1000}
      containers:
        - name: store
          image: valkey
          args: [--dir, /data, --appendonly, "yes", --requirepass, $(PASSWORD)]
          env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: store-login, key: password}}}]
          readinessProbe: {tcpSocket: {port: 6379}, periodSeconds: 2}
          resources: {requests: {cpu: 20m, memory: 32Mi}, limits: {memory: 96Mi}}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
