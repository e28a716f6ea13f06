version: 1
name: config-key-lost
family: configuration
only_in: shop
description: A ConfigMap loses a key that its service needs to start.
summary: "{{ key }} is gone from ConfigMap {{ service.config }}, so the next pod of {{ service.name }} crashes."
draw:
  service: "{{ app.services }}"
  key: "{{ current('ConfigMap/' ~ service.config).data | select('in', ['HTTP_RETRIES', 'DB_POOL_SIZE', 'VALKEY_URL', 'RETRY_ON']) }}"
fault:
  object: ConfigMap/{{ service.config }}
  patch: {data: {"{{ key }}": null}}
  evidence:
    - {source: objects, about: "ConfigMap/{{ service.config }}"}
    - {source: logs, about: "{{ service.name }}", contains: ["KeyError: '{{ key }}'"]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: restart}]
deadlines: {recovery: 60}
repair: Put {{ key }} back into ConfigMap {{ service.config }}.
