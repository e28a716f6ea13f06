version: 1
name: config-deleted
family: configuration
description: A ConfigMap that pods start from is deleted.
summary: The ConfigMap {{ service.config }} is deleted, so the next release of {{ service.name }} cannot start.
draw:
  service: "{{ app.services | selectattr('config') }}"
fault:
  object: ConfigMap/{{ service.config }}
  delete: true
  evidence: [{source: events, contains: ['configmap "{{ service.config }}" not found']}]
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
deadlines: {recovery: 45}
repair: Create ConfigMap {{ service.config }} again.
in_own_app:
  wants: workload that reads a ConfigMap
