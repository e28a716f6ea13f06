version: 1
name: default-request-fits-no-node
family: scheduling
description: A LimitRange has pods ask for more scratch space than any node has.
summary: Pods now ask for {{ size }} of scratch space by default, so the next release of {{ service.name }} fits no node.
draw:
  service: "{{ app.services }}"
  size: [256Ti, 500Ti]
fault:
  object: LimitRange/container-defaults
  patch:
    spec:
      limits: [{type: Container, default: {memory: 256Mi}, defaultRequest: {cpu: 25m, memory: 64Mi, ephemeral-storage: "{{ size }}"}}]
  evidence:
    - {source: objects, about: LimitRange/container-defaults, contains: ["{{ size }}"]}
    - {source: events, contains: [FailedScheduling, Insufficient ephemeral-storage]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: restart, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Remove the request for ephemeral-storage from LimitRange {{ named('container-defaults') }}, and restart {{ service.name }}.
in_own_app:
  wants: workload that leaves its scratch space to the default
  draw:
    service: "{{ app.services | rejectattr('asks_for_scratch') }}"
    size: [256Ti, 500Ti]
  fault:
    object: LimitRange/container-defaults
    patch: {spec: {limits: "{{ limits(defaultRequest={'ephemeral-storage': size}) }}"}}
    evidence:
      - {source: objects, about: LimitRange/container-defaults, contains: ["{{ size }}"]}
      - {source: events, contains: [FailedScheduling, Insufficient ephemeral-storage]}
