version: 1
name: password-rotated-on-one-side
family: configuration
only_in: shop
description: A Secret gets a new password that the database has never been told.
summary: >-
  The password in Secret {{ named('postgres-credentials') }} is changed, and the next release of
  {{ service.name }} is turned away with it.
draw:
  # Valkey reads its password at each start, so a restart would finish the rotation.
  call: "{{ app.calls | selectattr('by', 'eq', 'postgres') }}"
  service: ["{{ app.service[call.caller_role] }}"]
fault:
  object: Secret/postgres-credentials
  patch: {data: {password: "{{ password() }}"}}
  evidence:
    - {source: objects, about: "Secret/postgres-credentials"}
    - {source: logs, about: "{{ service.name }}", contains: ["call to {{ named('postgres') }} failed", password]}
hurts: "{{ service.name }}"
triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
settle: [{action: restart, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Put the old password back into Secret {{ named('postgres-credentials') }}, and restart {{ service.name }}.
