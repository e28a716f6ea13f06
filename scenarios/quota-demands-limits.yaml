version: 1
name: quota-demands-limits
family: admission
description: A quota starts to count a limit that no pod sets.
summary: The quota now counts limits.cpu, which pods do not set, so the next release of {{ service.name }} is refused.
draw:
  service: "{{ app.services | rejectattr('cpu_limited') }}"
  cores: ["8", "16", "32"]
fault:
  object: ResourceQuota/compute
  patch: {spec: {hard: {limits.cpu: "{{ cores }}"}}}
  evidence:
    - {source: objects, about: ResourceQuota/compute, contains: [limits.cpu]}
    - {source: events, contains: ["failed quota: {{ app.quota }}", must specify limits.cpu]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Remove limits.cpu from ResourceQuota {{ app.quota }}.
in_own_app:
  wants: workload without a CPU limit
