version: 1
name: selector-matches-nothing
family: network
description: A Service selects no pod.
summary: The Service {{ call.callee }} now selects {{ selector | tojson }}, which no pod has.
draw:
  call: "{{ app.calls | rejectattr('by', 'eq', 'nginx') }}"
  selector: [{app: "{{ fresh(call.callee_role) }}"}, {tier: internal}, {track: stable}]
fault:
  object: Service/{{ call.callee }}
  patch: {spec: {selector: "{{ selector }}"}}
  evidence:
    - {source: objects, about: "Service/{{ call.callee }}"}
    - {source: logs, contains: ["call to {{ call.callee }} failed"], only_in: shop}
hurts: "{{ call.callee }}"
repair: Have Service {{ call.callee }} select the pods of that name again.
in_own_app:
  draw:
    call: "{{ app.routes }}"
    selector: [{app: "{{ fresh(call.callee) }}"}, {pool: internal}, {channel: stable}]
  triggers: [{object: "Deployment/{{ call.caller }}", rollout: restart, when: "{{ call.long_lived }}"}]
  repair: Restore the selector of Service {{ call.callee }}.
