version: 1
name: password-rotated-on-one-side
family: configuration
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
in_own_app:
  wants: PostgreSQL, MySQL or MariaDB that shares a password with its caller through a Secret
  summary: >-
    The password in Secret {{ call.password.secret }} is changed, and the next release of {{ service.name }} is
    turned away with it.
  draw:
    call: "{{ app.calls | selectattr('engine', 'in', ['postgres', 'mysql']) | selectattr('password') }}"
    service: ["{{ app.service[call.caller] }}"]
  fault:
    object: Secret/{{ call.password.secret }}
    patch: {data: {"{{ call.password.key }}": "{{ password() }}"}}
    evidence: [{source: objects, about: "Secret/{{ call.password.secret }}"}]
  repair: Put the old password back into Secret {{ call.password.secret }}, and restart {{ service.name }}.
