# The operator's rights in the namespace of one incident. It makes this binding itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: kubedrill-operator, namespace: {{ namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "kubedrill:shop"}
subjects: [{kind: ServiceAccount, name: operator, namespace: kubedrill-operator}]
