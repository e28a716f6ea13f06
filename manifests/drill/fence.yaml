# What keeps a drill's pods from the rest of a named cluster. The guard keeps a responder from changing it.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: tenant-services, namespace: {{ namespace }}}
spec:
  # Policies add up. For a pod that has an egress policy of its own, this one would hide a fault in that.
  podSelector: {{ ({"matchExpressions": [{"key": "app", "operator": "NotIn", "values": limited}]} if limited else {}) | tojson }}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {}}]
    # A cluster's resolver may be a pod or an address of the node.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ monitoring }}}}}]
      ports: [{port: 4318, protocol: TCP}]
    {% for slice in api_servers %}
    {% for endpoint in slice.endpoints %}
    - to: [{ipBlock: {cidr: "{{ endpoint.addresses[0] }}/{{ 32 if slice.addressType == "IPv4" else 128 }}"}}]
      ports: [{port: {{ slice.ports[0].port }}, protocol: TCP}]
    {% endfor %}
    {% endfor %}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: tenant-boundary, namespace: {{ namespace }}}
spec: {podSelector: {}, policyTypes: [Egress]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: tenant-ceiling, namespace: {{ namespace }}}
spec:
  hard: {pods: "100", requests.storage: 100Gi}
