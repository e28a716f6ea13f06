# The operator as a Deployment, with a volume for its results and a closed namespace for its trials.
{% for name in ["kubedrill-operator", "kubedrill-trials"] %}
---
apiVersion: v1
kind: Namespace
metadata: {name: {{ name }}, labels: {pod-security.kubernetes.io/enforce: restricted}}
{% endfor %}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed, namespace: kubedrill-trials}
spec: {podSelector: {}, policyTypes: [Ingress, Egress]}
{% include "rbac.yaml" %}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: results, namespace: kubedrill-operator}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ gibibytes }}Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator, namespace: kubedrill-operator}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: operator}}
  template:
    # It looks for its kinds only when it starts, so an upgrade that adds one must restart it.
    metadata: {labels: {app: operator}, annotations: {kubedrill.dev/kinds: "Incident,Drill,Trial"}}
    spec:
      serviceAccountName: operator
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      volumes: [{name: results, persistentVolumeClaim: {claimName: results}}, {name: tmp, emptyDir: {}}]
      containers:
        - name: operator
          image: {{ image("infra/operator") }}
          args: [kubedrill.operator.service, --jobs={{ jobs }}{% if allow_cluster_wide %}, --allow-cluster-wide{% endif %}]
          ports: [{name: health, containerPort: 8080}]
          {% set check = "httpGet: {path: /healthz, port: health}, timeoutSeconds: 10" %}
          startupProbe: {{ "{" }}{{ check }}, periodSeconds: 1, failureThreshold: 180}
          readinessProbe: {{ "{" }}{{ check }}, periodSeconds: 10}
          livenessProbe: {{ "{" }}{{ check }}, periodSeconds: 20}
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: results, mountPath: /results}, {name: tmp, mountPath: /tmp}]
