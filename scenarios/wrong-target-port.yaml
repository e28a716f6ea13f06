version: 1
name: wrong-target-port
family: network
description: A Service sends traffic to a port where nothing listens.
summary: The Service {{ call.callee }} sends traffic to port {{ port }}, where nothing listens.
draw:
  call: "{{ app.calls | selectattr('by', 'eq', 'http') }}"
  port: "{{ [80, 8000, 8081] | reject('eq', call.port) }}"
fault:
  object: Service/{{ call.callee }}
  patch: {spec: {ports: ["{{ dict(call.service_port, targetPort=port) }}"]}}
  evidence:
    - {source: objects, about: "Service/{{ call.callee }}", contains: ['"targetPort":{{ port }}']}
    - {source: logs, contains: ["call to {{ call.callee }} failed"], only_in: shop}
hurts: "{{ call.callee }}"
repair: Set the targetPort of Service {{ call.callee }} back to {{ call.port }}.
in_own_app:
  wants: called Service that has a cluster IP
  draw:
    call: "{{ app.routes | rejectattr('headless') }}"
    port: "{{ [80, 8000, 8081] | reject('eq', call.port) }}"
  triggers: [{object: "Deployment/{{ call.caller }}", rollout: restart, when: "{{ call.long_lived }}"}]
