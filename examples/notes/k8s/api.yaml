apiVersion: v1
kind: Service
metadata: {name: api}
spec:
  selector: {app.kubernetes.io/name: api}
  ports: [{port: 80, targetPort: 5000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: api}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: api}}
  ingress: [{from: [{podSelector: {matchLabels: {app.kubernetes.io/name: web}}}]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: api}}
  template:
    metadata: {labels: {app.kubernetes.io/name: api}}
    spec:
      containers:
        - name: api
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
