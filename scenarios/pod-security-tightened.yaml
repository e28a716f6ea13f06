version: 1
name: pod-security-tightened
family: admission
description: A Pod Security label turns new pods away.
summary: The namespace now enforces the restricted standard, so the next release of {{ service.name }} is refused.
draw:
  service: "{{ app.services | rejectattr('hardened') }}"
fault:
  object: Namespace/{{ app.namespace }}
  patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}
  evidence:
    - {source: objects, about: "Namespace/{{ app.namespace }}", contains: [restricted]}
    - {source: events, contains: [violates PodSecurity]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Set the label pod-security.kubernetes.io/enforce of the namespace back to baseline.
in_own_app:
  wants: workload that the restricted standard would turn away
