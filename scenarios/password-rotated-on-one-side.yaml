version: 1
name: password-rotated-on-one-side
family: configuration
description: A Secret gets a new password that the store has never been told.
summary: The password in Secret {{ named(secret) }} is changed, and the next release of {{ service.name }} is turned away with it.
draw:
  service: "{{ app.services | selectattr('stores') }}"
  store: "{{ service.stores }}"
  secret: ["{{ store }}-credentials"]
fault:
  object: Secret/{{ secret }}
  patch: {data: {password: "{{ password() }}"}}
  evidence:
    - {source: objects, about: "Secret/{{ secret }}"}
    - {source: logs, about: "{{ service.name }}", contains: ["call to {{ named(store) }} failed", password]}
hurts: "{{ service.name }}"
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: restart, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Put the old password back into Secret {{ named(secret) }}, and restart {{ service.name }}.
