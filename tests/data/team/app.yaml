# A team's own namespace, with a credential planted in each place where one is looked for.
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: Planted-in-secret}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  WORKERS: "4"
  CACHE_URL: redis://web:Planted-in-url@cache:6379
  app.ini: "api_key = Planted-in-file\n"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  minReadySeconds: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: web
          image: registry.internal/infra/monitoring:1.0.0
          envFrom: [{configMapRef: {name: settings}}]
          env:
            - {name: DB, valueFrom: {secretKeyRef: {name: db, key: password}}}
            - {name: PAYMENT_TOKEN, value: Planted-in-variable}
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
          command: [python, -uc]
          args:
            - |
              import os, socket, time
              print("connecting with password=" + os.environ["DB"], "to", os.environ["CACHE_URL"])
              print("paying as", os.environ["PAYMENT_TOKEN"])
              print("starting", int(os.environ["WORKERS"]), "workers")
              server = socket.create_server(("", 8080))
              time.sleep(3600)
---
apiVersion: team.example/v1
kind: Route
metadata: {name: web}
spec: {to: web}
