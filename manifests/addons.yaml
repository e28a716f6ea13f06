# What a cluster may lack. Each runs on every node.
{% macro daemon(name, arguments, rules, host_path, mount_path, capabilities=[]) %}
{% if rules %}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ name }}, namespace: {{ addons.NAMESPACE }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "kubedrill:{{ name }}"}
rules: {{ rules | tojson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "kubedrill:{{ name }}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "kubedrill:{{ name }}"}
subjects: [{kind: ServiceAccount, name: {{ name }}, namespace: {{ addons.NAMESPACE }}}]
{% endif %}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{ name }}, namespace: {{ addons.NAMESPACE }}}
spec:
  selector: {matchLabels: {app: {{ name }}}}
  updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}
  template:
    metadata: {labels: {app: {{ name }}}}
    spec:
      {% if rules %}
      serviceAccountName: {{ name }}
      {% else %}
      automountServiceAccountToken: false
      {% endif %}
      hostNetwork: {{ name != "volumes" }}
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      terminationGracePeriodSeconds: 10
      volumes: [{name: host, hostPath: {path: {{ host_path }}, type: DirectoryOrCreate}}]
      containers:
        - name: {{ name }}
          image: {{ image("infra/operator") }}
          args: {{ (["kubedrill.cluster.addons", name] + arguments) | tojson }}
          env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
          resources: {requests: {cpu: 50m, memory: 64Mi}}
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL], add: {{ capabilities | tojson }}}
          volumeMounts: [{name: host, mountPath: {{ mount_path }}, readOnly: {{ name != "volumes" }}}]
{% endmacro %}
---
apiVersion: v1
kind: Namespace
metadata: {name: {{ addons.NAMESPACE }}, labels: {pod-security.kubernetes.io/enforce: privileged}}

{% if "registry" in names %}
{{ daemon("registry", [edition], [], addons.STORE, addons.STORE) }}
          startupProbe:
            {tcpSocket: {host: 127.0.0.1, port: {{ addons.REGISTRY_PORT }}}, periodSeconds: 1, failureThreshold: 60}
{% endif %}

{% if "enforcer" in names %}
{{ daemon("enforcer", [], [
  {"apiGroups": [""], "resources": ["nodes", "namespaces", "pods"], "verbs": ["list", "watch"]},
  {"apiGroups": ["networking.k8s.io"], "resources": ["networkpolicies"], "verbs": ["list", "watch"]}],
  "/", "/host", ["NET_ADMIN", "SYS_CHROOT"]) }}
          startupProbe:
            exec: {command: [python, -m, kubedrill.cluster.addons, enforcing]}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 60
{% endif %}

{% if "volumes" in names %}
{{ daemon("volumes", ["$(NODE)"], [
  {"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["list", "watch"]},
  {"apiGroups": [""], "resources": ["persistentvolumes"], "verbs": ["list", "watch", "create", "delete"]}],
  volumes.FOLDER, volumes.FOLDER, ["DAC_OVERRIDE", "FOWNER"]) }}
---
# Of several default classes, the newest counts.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: node-local
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: {{ volumes.PROVISIONER }}
volumeBindingMode: WaitForFirstConsumer
{% endif %}
