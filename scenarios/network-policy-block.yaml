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
                matchExpressions: [{key: app, operator: In, values: "{{ call.other_callers }}"}]
  evidence:
    - {source: objects, about: "NetworkPolicy/{{ call.policy }}"}
    - {source: traces, about: "{{ call.caller }}", contains: ["'peer.service': '{{ call.callee }}'", Timeout]}
    - {source: logs, about: "{{ call.caller }}", contains: ["call to {{ call.callee }} failed"]}
hurts: "{{ call.hurts }}"
repair: Add {{ call.caller }} back to the callers that NetworkPolicy {{ call.policy }} admits.
