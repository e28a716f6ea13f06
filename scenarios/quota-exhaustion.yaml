version: 1
name: quota-exhaustion
family: admission
description: A lowered quota leaves no room for the next release.
summary: >-
  The quota on {{ cap.resource }} is cut to little more than is in use, so the next release of
  {{ service.name }} cannot start its pod.
draw:
  service: "{{ app.services }}"
  cap:
    - {resource: requests.cpu, value: "{{ app.usage.cpu_requests + 15 }}m"}
    - {resource: requests.memory, value: "{{ app.usage.memory_requests + 32 }}Mi"}
    - {resource: limits.memory, value: "{{ app.usage.memory_limits + 112 }}Mi"}
    - {resource: pods, value: "{{ app.usage.pods | string }}"}
fault:
  object: ResourceQuota/{{ app.quota }}
  patch:
    spec:
      hard: {"{{ cap.resource }}": "{{ cap.value }}"}
  evidence:
    - {source: objects, about: "ResourceQuota/{{ app.quota }}"}
    - {source: events, contains: ["exceeded quota: {{ app.quota }}", "{{ cap.resource }}"]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Raise {{ cap.resource }} in ResourceQuota {{ app.quota }} enough to leave room for a rollout.
