version: 1
name: stale-host-alias
family: network
description: A hosts entry pins a dependency to an address that is gone.
summary: "{{ call.caller }} rolls out with a hosts entry that sends {{ call.callee }} to {{ address }}."
draw:
  call: "{{ app.calls | rejectattr('by', 'eq', 'nginx') | selectattr('host') }}"
  # No network routes these ranges.
  address: [192.0.2.14, 192.0.2.77, 198.51.100.23, 203.0.113.9]
fault:
  object: Deployment/{{ call.caller }}
  patch: {spec: {template: {spec: {hostAliases: [{ip: "{{ address }}", hostnames: ["{{ call.host }}"]}]}}}}
  evidence:
    - {source: objects, about: "Deployment/{{ call.caller }}", contains: ["{{ address }}"]}
    - {source: logs, about: "{{ call.caller }}", contains: ["call to {{ call.callee }} failed"], only_in: shop}
hurts: "{{ call.caller }}"
repair: Remove hostAliases from Deployment {{ call.caller }}.
in_own_app:
  wants: workload that is known to call another by name
