apiVersion: v1
kind: Service
metadata: {name: stats}
spec:
  selector: {app.kubernetes.io/name: stats}
  ports: [{port: 80, targetPort: 5000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: stats}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: stats}}
  ingress: [{from: [{podSelector: {matchLabels: {app.kubernetes.io/name: web}}}]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stats}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: stats}}
  template:
    metadata: {labels: {app.kubernetes.io/name: stats}}
    spec:
      containers:
        - name: stats
          image: python
          command: [python, -u, /code/server.py]
          env:
            - {name: STORE, value: store}
            - {name: PASSWORD, valueFrom: {secretKeyRef: {name: store-login, key: password}}}
          readinessProbe: {httpGet: {path: /up, port: 5000}, periodSeconds: 2}
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          resources: {requests: {cpu: 40m, memory: 32Mi}, limits: {memory: 96Mi}}
          volumeMounts: [{name: code, mountPath: /code}]
      volumes: [{name: code, configMap: {name: code}}]
