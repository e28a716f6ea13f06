version: 1
name: wrong-dependency-address
family: configuration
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
in_own_app:
  wants: workload that has the address of another in its arguments, its variables or a ConfigMap
  summary: "{{ edit.object }} sends the calls of {{ call.caller }} for {{ call.callee }} to {{ host }}."
  draw:
    call: "{{ app.calls | selectattr('editable') }}"
    service: ["{{ app.service[call.caller] }}"]
    host: ["{{ call.callee }}.staging", "{{ fresh(call.callee) }}"]
    edit: ["{{ readdressed(call, host) }}"]
  fault:
    object: "{{ edit.object }}"
    patch: "{{ edit.patch }}"
    evidence: [{source: objects, about: "{{ edit.object }}", contains: ["{{ host }}"]}]
  triggers: [{object: "Deployment/{{ service.name }}", rollout: restart, when: "{{ edit.object.startswith('ConfigMap') }}"}]
  repair: Restore the address of {{ call.callee }} in {{ edit.object }}, and restart {{ service.name }}.
