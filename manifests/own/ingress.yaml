# Traefik, for the Ingresses of one namespace. Its Deployment comes last.
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ name }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{ name }}}
rules:
  - {apiGroups: [""], resources: [services, secrets, configmaps], verbs: &reading [get, list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: *reading}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: *reading}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ name }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ name }}}
subjects: [{kind: ServiceAccount, name: {{ name }}, namespace: {{ namespace }}}]
---
apiVersion: v1
kind: Service
metadata: {name: {{ name }}}
spec:
  selector: {app.kubernetes.io/name: {{ name }}}
  ports: [{name: web, port: 80, targetPort: web}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ name }}}
spec:
  replicas: 1
  selector: {matchLabels: {app.kubernetes.io/name: {{ name }}}}
  template:
    metadata: {labels: {app.kubernetes.io/name: {{ name }}}}
    spec:
      serviceAccountName: {{ name }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 4
      containers:
        - name: traefik
          image: {{ image("infra/traefik") }}
          args:
            - --entrypoints.web.address=:8000
            - --entrypoints.web.asDefault=true
            - --entrypoints.ping.address=:8082
            - --ping.entrypoint=ping
            - --accesslog
            - --log.noColor
            - --global.checkNewVersion=false
            - --providers.providersThrottleDuration=500ms
            - --providers.kubernetesingress.namespaces={{ namespace }}
            - --providers.kubernetesingress.disableClusterScopeResources=true
            - --providers.kubernetesingress.allowEmptyServices=true
            # An open connection would hide a network fault.
            - --serversTransport.maxIdleConnsPerHost=-1
            - --serversTransport.forwardingTimeouts.dialTimeout=3s
          ports: [{name: web, containerPort: 8000}]
          readinessProbe: {httpGet: {path: /ping, port: 8082}, periodSeconds: 2, timeoutSeconds: 2}
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          resources: {requests: {cpu: 20m, memory: 48Mi}, limits: {cpu: "1", memory: 256Mi}}
