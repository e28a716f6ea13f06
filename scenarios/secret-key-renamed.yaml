version: 1
name: secret-key-renamed
family: configuration
description: A Secret's key is renamed under the pods that refer to it.
summary: The key of Secret {{ named(secret) }} is renamed to {{ key }}, so the next release of {{ service.name }} cannot start.
draw:
  service: "{{ app.services | selectattr('stores') }}"
  store: "{{ service.stores }}"
  secret: ["{{ store }}-credentials"]
  key: [PASSWORD, pass, app-password]
fault:
  object: Secret/{{ secret }}
  patch: {data: {password: null, "{{ key }}": "{{ current('Secret/' ~ secret).data.password }}"}}
  evidence:
    - {source: objects, about: "Secret/{{ secret }}", contains: ['"{{ key }}"']}
    - {source: events, contains: [couldn't find key password, "{{ named(secret) }}"]}
hurts: rollouts
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
deadlines: {recovery: 45}
repair: Name the key of Secret {{ named(secret) }} password again.
