version: 1
name: service-deleted
family: network
description: A Service that is still called is deleted.
summary: The Service {{ call.callee }} is deleted while {{ call.caller }} still calls it.
draw:
  call: "{{ app.calls | selectattr('by', 'eq', 'http') }}"
fault:
  object: Service/{{ call.callee }}
  delete: true
  evidence:
    - {source: objects, about: "Service/{{ call.callee }}"}
    - {source: logs, contains: ["call to {{ call.callee }} failed", DNS], only_in: shop}
hurts: "{{ call.callee }}"
repair: Create Service {{ call.callee }} again.
in_own_app:
  summary: The Service {{ call.callee }} is deleted while it is still called.
  draw:
    call: "{{ app.routes }}"
  triggers: [{object: "Deployment/{{ call.caller }}", rollout: restart, when: "{{ call.long_lived }}"}]
