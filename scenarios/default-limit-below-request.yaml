version: 1
name: default-limit-below-request
family: admission
description: A LimitRange gives pods a CPU limit below their own request.
summary: A default CPU limit of {{ limit }} makes the pods of the next release of {{ service.name }} invalid.
draw:
  service: "{{ app.services | rejectattr('cpu_limited') | selectattr('cpu_requests', 'gt', 20) }}"
  limit: [10m, 20m]
fault:
  object: LimitRange/container-defaults
  patch:
    spec:
      limits: [{type: Container, default: {cpu: "{{ limit }}", memory: 256Mi}, defaultRequest: {cpu: "{{ limit }}", memory: 64Mi}}]
  evidence:
    - {source: objects, about: LimitRange/container-defaults, contains: ["{{ limit }}"]}
    - {source: events, contains: ["cpu limit of {{ limit }}"]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Remove the default CPU limit from LimitRange {{ named('container-defaults') }}.
in_own_app:
  wants: workload that asks for over 20m of CPU and has no CPU limit
  fault:
    object: LimitRange/container-defaults
    patch: {spec: {limits: "{{ limits(default={'cpu': limit}, defaultRequest={'cpu': limit}) }}"}}
    evidence:
      - {source: objects, about: LimitRange/container-defaults, contains: ["{{ limit }}"]}
      - {source: events, contains: ["cpu limit of {{ limit }}"]}
