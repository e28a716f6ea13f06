# All that the operator may do. Outside of kubedrill's namespaces it can read no pod, ConfigMap or Secret.
{% set rbac = "rbac.authorization.k8s.io" %}
{% macro granted(kind, namespace=none) %}
{% set metadata = {"name": "kubedrill:operator", "namespace": namespace} if namespace else {"name": "kubedrill:operator"} %}
---
apiVersion: {{ rbac }}/v1
kind: {{ kind }}Binding
metadata: {{ metadata | tojson }}
roleRef: {apiGroup: {{ rbac }}, kind: {{ kind }}, name: "kubedrill:operator"}
subjects: [{kind: ServiceAccount, name: operator, namespace: kubedrill-operator}]
---
apiVersion: {{ rbac }}/v1
kind: {{ kind }}
metadata: {{ metadata | tojson }}
{% endmacro %}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: operator, namespace: kubedrill-operator}

---
# RBAC cannot limit these verbs to namespaces of ours, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: kubedrill-operator}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE, DELETE]}
      - {apiGroups: [{{ rbac }}], apiVersions: [v1], resources: [rolebindings], operations: [CREATE]}
  matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:kubedrill-operator:operator'
  variables:
    - name: place
      expression: >-
        request.kind.kind != 'Namespace' ? dyn(namespaceObject) : request.operation == 'CREATE' ? object : oldObject
  validations:
    - expression: >-
        has(variables.place.metadata.labels)
        && variables.place.metadata.labels[?'{{ owner }}'].orValue('') == variables.place.metadata.name
        && variables.place.metadata.labels[?'pod-security.kubernetes.io/enforce'].orValue('') in ['baseline', 'restricted']
      message: kubedrill's operator may touch only the namespaces of its incidents
    - expression: >-
        request.operation != 'UPDATE'
        || object.metadata.labels[?'pod-security.kubernetes.io/enforce'].orValue('') in ['baseline', 'restricted']
      message: kubedrill's operator may not loosen Pod Security
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: kubedrill-operator}
spec: {policyName: kubedrill-operator, validationActions: [Deny]}

{{ granted("ClusterRole") }}
rules:
  - {apiGroups: [kubedrill.dev], resources: [incidents, drills], verbs: [get, list, watch, patch]}
  - {apiGroups: [kubedrill.dev], resources: [trials], verbs: [get, list, watch]}
  - {apiGroups: [kubedrill.dev], resources: [incidents/status, drills/status, trials/status], verbs: [patch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [""], resources: [nodes, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
  - {apiGroups: [{{ rbac }}], resources: [rolebindings], verbs: [create]}
  - {apiGroups: [{{ rbac }}], resources: [clusterroles], resourceNames: ["kubedrill:shop"], verbs: [bind]}
  {% if allow_cluster_wide %}
  - {apiGroups: [""], resources: [namespaces], verbs: [patch]}
  {% endif %}
  {% for kind in cluster_wide if allow_cluster_wide %}
  - apiGroups: ["{{ kind.api_version.rpartition('/')[0] }}"]
    resources: [{{ kind.plural }}]
    verbs: [get, list, watch, create, patch, delete, deletecollection]
  {% endfor %}
---
# Bound in each incident's namespace, by access.yaml.
apiVersion: {{ rbac }}/v1
kind: ClusterRole
metadata: {name: "kubedrill:shop"}
rules:
  {% for kind in namespaced %}
  - apiGroups: ["{{ kind.api_version.rpartition('/')[0] }}"]
    resources: [{{ kind.plural }}]
    verbs: [get, list, watch, create, patch, delete]
  {% endfor %}
  - {apiGroups: [""], resources: [pods], verbs: [deletecollection]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  # These are only read, so that a snapshot can be served to kubectl.
  - {apiGroups: [""], resources: [endpoints, replicationcontrollers], verbs: [list]}
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list]}

{{ granted("Role", "shop-monitoring") }}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - {apiGroups: [""], resources: [services/proxy], verbs: [get, delete]}

{{ granted("Role", "kubedrill") }}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - {apiGroups: [""], resources: [services/proxy], verbs: [get, update, delete]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [site], verbs: [get]}

{{ granted("Role", "kubedrill-trials") }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, delete, deletecollection]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
