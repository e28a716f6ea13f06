version: 1
name: network-policy-block
family: network
description: An ingress policy drops one of its callers.
summary: An edit to the ingress policy of {{ call.callee }} leaves out {{ call.caller }}, which still calls it.
needs: [network-policy]
draw:
  call: "{{ app.calls | selectattr('other_callers') | rejectattr('by', 'eq', 'nginx') }}"
fault:
  object: NetworkPolicy/{{ call.policy }}
  patch:
    spec:
      ingress:
        - ports: [{port: "{{ call.port }}", protocol: TCP}]
          from:
            - podSelector:
                matchExpressions: [{key: "{{ call.label }}", operator: In, values: "{{ call.other_callers }}"}]
  evidence:
    - {source: objects, about: "NetworkPolicy/{{ call.policy }}"}
    - {source: traces, about: "{{ call.caller }}", contains: ["'peer.service': '{{ call.callee }}'", Timeout], only_in: shop}
    - {source: logs, about: "{{ call.caller }}", contains: ["call to {{ call.callee }} failed"], only_in: shop}
hurts: "{{ call.hurts }}"
repair: Add {{ call.caller }} back to the callers that NetworkPolicy {{ call.policy }} admits.
in_own_app:
  wants: called workload that a single NetworkPolicy guards
  summary: An edit to the ingress policy of {{ call.callee }} leaves out {{ call.caller }}.
  draw:
    call: "{{ app.routes | selectattr('policy') }}"
  fault:
    object: NetworkPolicy/{{ call.policy }}
    patch: {spec: {ingress: "{{ call.rules_without_caller or none }}"}}
    evidence: [{source: objects, about: "NetworkPolicy/{{ call.policy }}"}]
  hurts: "{{ call.callee }}"
  triggers: [{object: "Deployment/{{ call.caller }}", rollout: restart, when: "{{ call.long_lived }}"}]
