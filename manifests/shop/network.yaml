---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ n["default-ingress"] }}}
spec: {podSelector: {}, policyTypes: [Ingress]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ n["metrics-scrape"] }}}
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop-monitoring}}
          podSelector: {matchLabels: {app: prometheus}}
      ports: [{port: 8080, protocol: TCP}, {port: 9113, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ n["payment-egress"] }}}
spec:
  podSelector: {matchLabels: {app: {{ n.payment }}}}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app: {{ n.postgres }}}}}]
      ports: [{port: 5432, protocol: TCP}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop-monitoring}}}]
      ports: [{port: 4318, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ n["batch-access"] }}}
spec:
  podSelector: {matchLabels: {tier: data}}
  policyTypes: [Ingress]
  ingress: [{from: [{podSelector: {matchLabels: {tier: batch}}}]}]
{% for name, workload in app.workloads.items() if app.callers(name) or name == app.entry.service %}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ n[name ~ "-ingress"] }}}
spec:
  podSelector: {matchLabels: {app: {{ n[name] }}}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ workload.port }}, protocol: TCP}]
      {% if app.callers(name) %}
      from: [{podSelector: {matchExpressions: [{key: app, operator: In, values: {{ n.admitted(app.callers(name)) | tojson }}}]}}]
      {% endif %}
---
apiVersion: v1
kind: Service
metadata: {name: {{ n[name] }}, labels: {app: {{ n[name] }}}}
spec:
  selector: {app: {{ n[name] }}}
  ports: [{name: {{ "http" if workload.port == 8080 else name }}, port: {{ workload.port }}, targetPort: {{ workload.port }}}]
{% endfor %}
