apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: LoadBalancer
  selector: {app.kubernetes.io/name: web}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: web}}
  template:
    metadata: {labels: {app.kubernetes.io/name: web}}
    spec:
      dnsConfig: {options: [{name: timeout, value: "1"}, {name: attempts, value: "5"}]}
      containers:
        - name: nginx
          image: nginx
          args: [-e, stderr, -c, /site/nginx.conf]
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /up, port: http}, periodSeconds: 2}
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          resources: {requests: {cpu: 30m, memory: 16Mi}, limits: {memory: 64Mi}}
          volumeMounts: [{name: site, mountPath: /site}]
      volumes: [{name: site, configMap: {name: site}}]
