version: 1
name: secret-key-renamed
family: configuration
description: A Secret's key is renamed under the pods that refer to it.
summary: The key of Secret {{ secret }} is renamed to {{ key }}, so the next release of {{ service.name }} cannot start.
draw:
  service: "{{ app.services | selectattr('credentials') }}"
  used: "{{ service.credentials }}"
  secret: ["{{ used.secret }}"]
  key: "{{ ['PASSWORD', 'pass', 'app-password'] | reject('eq', used.key) }}"
fault:
  object: Secret/{{ secret }}
  patch: {data: {"{{ used.key }}": null, "{{ key }}": "{{ current('Secret/' ~ secret).data[used.key] }}"}}
  evidence:
    - {source: objects, about: "Secret/{{ secret }}", contains: ['"{{ key }}"']}
    - {source: events, contains: ["couldn't find key {{ used.key }}", "{{ secret }}"]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
deadlines: {recovery: 45}
repair: Name the key of Secret {{ secret }} {{ used.key }} again.
in_own_app:
  wants: workload that takes a variable from a Secret
