version: 1
name: wrong-dependency-address
family: configuration
only_in: shop
description: A ConfigMap gives a dependency an address where nothing answers.
summary: The ConfigMap {{ service.config }} sends the calls for {{ call.callee }} to {{ address }}.
draw:
  call: "{{ app.calls | selectattr('by', 'eq', 'http') }}"
  service: ["{{ app.service[call.caller_role] }}"]
  address: ["{{ call.callee }}.staging:8080", "{{ call.callee }}:8443", "localhost:9080"]
fault:
  object: ConfigMap/{{ service.config }}
  patch: {data: {"{{ call.callee_role | upper }}_URL": "http://{{ address }}"}}
  evidence:
    - {source: objects, about: "ConfigMap/{{ service.config }}", contains: ["{{ address }}"]}
    - {source: traces, about: "{{ service.name }}", contains: ["{{ address }}", Error]}
hurts: "{{ call.hurts }}"
latent: true
triggers: [{object: "Deployment/{{ service.name }}", rollout: restart}]
settle: [{action: restart, deployment: "{{ service.name }}"}]
deadlines: {recovery: 20}
repair: Restore {{ call.callee_role | upper }}_URL in ConfigMap {{ service.config }}, and restart {{ service.name }}.
