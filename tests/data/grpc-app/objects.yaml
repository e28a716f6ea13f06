apiVersion: v1
kind: Service
metadata: {name: front}
spec: {selector: {app: front}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: prices}
spec: {selector: {app: prices}, ports: [{name: grpc, port: 50051, appProtocol: kubernetes.io/h2c}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: prices}
spec:
  selector: {matchLabels: {app: prices}}
  template:
    metadata: {labels: {app: prices}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: prices
          image: python-with-grpc
          args: [-u, /code/prices.py]
          env: [{name: PYTHONPATH, value: /grpc}]
          readinessProbe: {grpc: {port: 50051}, periodSeconds: 1}
          volumeMounts: [{name: code, mountPath: /code}]
      volumes: [{name: code, configMap: {name: code}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: front}
spec:
  selector: {matchLabels: {app: front}}
  template:
    metadata: {labels: {app: front}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: front
          image: python-with-grpc
          args: [-u, /code/front.py]
          env:
            - {name: PYTHONPATH, value: /grpc}
            - {name: PRICES, value: "dns:///prices:50051"}
            - {name: PW, valueFrom: {secretKeyRef: {name: login, key: password}}}
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          volumeMounts: [{name: code, mountPath: /code}]
      volumes: [{name: code, configMap: {name: code}}]
