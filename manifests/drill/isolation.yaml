# A responder can run commands in pods. These keep pods from the users' traffic and from Prometheus.
# We reach both through the API server, whose node they are on.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: traffic, namespace: kubedrill}
spec:
  podSelector: {matchLabels: {app: traffic}}
  policyTypes: [Ingress]
  ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop-monitoring}}}]}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: metrics, namespace: shop-monitoring}
spec:
  podSelector: {matchExpressions: [{key: app, operator: In, values: [prometheus, rollouts]}]}
  policyTypes: [Ingress]
  ingress: [{from: [{podSelector: {}}]}]
