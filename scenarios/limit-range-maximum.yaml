version: 1
name: limit-range-maximum
family: admission
description: A LimitRange allows less memory than pods ask for.
summary: Containers may now have {{ most }} of memory at most, so the next release of {{ service.name }} is refused.
draw:
  service: "{{ app.services | selectattr('memory_limits') }}"
  most:
    - "{{ service.memory_limits * 2 // 3 }}Mi"
    - "{{ service.memory_limits * 25 // 32 }}Mi"
    - "{{ service.memory_limits * 11 // 12 }}Mi"
fault:
  object: LimitRange/container-defaults
  patch:
    spec:
      limits:
        - type: Container
          max: {memory: "{{ most }}"}
          default: {memory: "{{ most }}"}
          defaultRequest: {cpu: 25m, memory: "{{ [64, most[:-2] | int] | min }}Mi"}
  evidence:
    - {source: objects, about: LimitRange/container-defaults, contains: ["{{ most }}"]}
    - {source: events, contains: ["maximum memory usage per Container is {{ most }}"]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Remove the maximum from LimitRange {{ named('container-defaults') }}, or raise it to 256Mi.
in_own_app:
  wants: workload with a memory limit
  repair: Remove the maximum from LimitRange {{ named('container-defaults') }}, or raise it to {{ service.memory_limits }}Mi.
