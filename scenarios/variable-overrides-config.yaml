version: 1
name: variable-overrides-config
family: configuration
description: A variable in the pod overrides the right one from its ConfigMap.
summary: "{{ service.name }} now sets {{ setting.name }} itself, to {{ setting.value }}, over the value in its ConfigMap."
draw:
  call: "{{ app.calls | selectattr('by', 'eq', 'postgres') }}"
  service: ["{{ app.service[call.caller_role] }}"]
  setting: [{name: PGDATABASE, value: shop_dev}, {name: PGDATABASE, value: staging}, {name: PGPORT, value: "6432"}]
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers: [{name: "{{ service.container }}", env: ["{{ setting }}"]}]
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ setting.name }}"]}
    - {source: logs, about: "{{ service.name }}", contains: ["call to {{ call.callee }} failed"], only_in: shop}
hurts: "{{ service.name }}"
repair: Remove {{ setting.name }} from the variables of Deployment {{ service.name }}.
in_own_app:
  wants: workload that takes the address of another from a ConfigMap, through envFrom
  summary: "{{ service.name }} now sets {{ setting.name }} itself, to the host {{ host }}, over the value in its ConfigMap."
  draw:
    call: "{{ app.calls | selectattr('variable') }}"
    service: ["{{ app.service[call.caller] }}"]
    host: [localhost, "{{ call.callee }}-dev"]
    setting: [{name: "{{ call.variable }}", value: "{{ readdressed(call, host).text }}"}]
