version: 1
name: wrong-target-port
family: network
description: A Service sends traffic to a port where nothing listens.
summary: The Service {{ call.callee }} sends traffic to port {{ port }}, where nothing listens.
draw:
  call: "{{ app.calls | selectattr('by', 'eq', 'http') }}"
  port: [80, 8000, 8081]
fault:
  object: Service/{{ call.callee }}
  patch: {spec: {ports: [{name: http, targetPort: "{{ port }}"}]}}
  evidence:
    - {source: objects, about: "Service/{{ call.callee }}", contains: ['"targetPort":{{ port }}']}
    - {source: logs, contains: ["call to {{ call.callee }} failed"]}
hurts: "{{ call.callee }}"
repair: Set the targetPort of Service {{ call.callee }} back to 8080.
