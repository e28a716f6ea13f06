# What scenarios aim at or work with, where the application has none of its own. None of it limits anything.
{% if roles.compute not in present %}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: {{ roles.compute }}}
spec: {hard: {pods: "500"}}
{% endif %}
{% if roles["container-defaults"] not in present %}
---
apiVersion: v1
kind: LimitRange
metadata: {name: {{ roles["container-defaults"] }}}
spec: {limits: [{type: Container, defaultRequest: {cpu: 10m, memory: 16Mi}}]}
{% endif %}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ roles.jobs }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ roles.maintenance }}}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ roles.maintenance }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ roles.maintenance }}}
subjects: [{kind: ServiceAccount, name: {{ roles.jobs }}, namespace: {{ namespace }}}]
