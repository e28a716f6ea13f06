version: 1
name: quota-exhaustion
family: admission
description: A lowered quota leaves no room for the next release.
summary: >-
  The quota on {{ cap.resource }} is cut to little more than is in use, so the next release of
  {{ service.name }} cannot start its pod.
draw:
  service: "{{ app.services }}"
  # Each leaves less room than one more pod takes.
  cap: >-
    {{ [{'resource': 'requests.cpu', 'used': app.usage.cpu_requests,
    'value': (app.usage.cpu_requests + service.cpu_requests * 3 // 5) ~ 'm'},
    {'resource': 'requests.memory', 'used': app.usage.memory_requests,
    'value': (app.usage.memory_requests + service.memory_requests // 2) ~ 'Mi'},
    {'resource': 'limits.memory', 'used': app.usage.memory_limits,
    'value': (app.usage.memory_limits + service.memory_limits * 7 // 12) ~ 'Mi'},
    {'resource': 'pods', 'used': app.usage.pods, 'value': app.usage.pods | string}] | selectattr('used') }}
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
in_own_app:
  summary: The quota on {{ cap.resource }} is cut so far that the next release of {{ service.name }} cannot start its pod.
  draw:
    service: "{{ app.services }}"
    # A workload that stops its old pod first would otherwise make room for the new one.
    room: ["{{ 0 if service.surges else -1 }}"]
    cap: >-
      {{ [{'resource': 'requests.cpu', 'used': app.usage.cpu_requests, 'value': (app.usage.cpu_requests + room) ~ 'm'},
      {'resource': 'requests.memory', 'used': app.usage.memory_requests, 'value': (app.usage.memory_requests + room) ~ 'Mi'},
      {'resource': 'pods', 'used': app.usage.pods, 'value': (app.usage.pods + room) | string}] | selectattr('used') }}
