version: 1
name: priority-class-deleted
family: scheduling
description: A PriorityClass that a workload names is deleted.
summary: The PriorityClass {{ name }} is deleted, so the next release of {{ service.name }} is refused.
draw:
  service: "{{ app.services }}"
  name: ["{{ fresh('priority') }}"]
  value: [100, 500, 1000]
setup:
  - {object: "PriorityClass/{{ name }}", create: {value: "{{ value }}", preemptionPolicy: Never}}
  - {object: "Deployment/{{ service.name }}", patch: {spec: {template: {spec: {priorityClassName: "{{ name }}"}}}}}
fault:
  object: PriorityClass/{{ name }}
  delete: true
  evidence: [{source: events, contains: ["no PriorityClass with name {{ name }}"]}]
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Create PriorityClass {{ name }} again.
