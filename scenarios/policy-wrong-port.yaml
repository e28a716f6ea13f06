version: 1
name: policy-wrong-port
family: network
description: An ingress policy opens a port that its pods do not listen on.
summary: The ingress policy of {{ call.callee }} now opens port {{ port }} in place of 8080.
needs: [network-policy]
draw:
  call: "{{ app.calls | selectattr('by', 'eq', 'http') | selectattr('policy') }}"
  port: "{{ [80, 8000, 8443] | reject('eq', call.port) }}"
fault:
  object: NetworkPolicy/{{ call.policy }}
  patch:
    spec:
      ingress:
        - ports: [{port: "{{ port }}", protocol: TCP}]
          from: "{{ current('NetworkPolicy/' ~ call.policy).spec.ingress[0]['from'] }}"
  evidence:
    - {source: objects, about: "NetworkPolicy/{{ call.policy }}", contains: ['"port":{{ port }}']}
    - {source: logs, contains: ["call to {{ call.callee }} failed", Timeout], only_in: shop}
hurts: "{{ call.callee }}"
repair: Open port {{ call.port }} again in NetworkPolicy {{ call.policy }}.
in_own_app:
  wants: called workload that a single NetworkPolicy guards
  summary: The ingress policy of {{ call.callee }} now opens only port {{ port }}, and its pods listen on {{ call.port }}.
  draw:
    call: "{{ app.routes | selectattr('policy') }}"
    port: "{{ [80, 8000, 8443] | reject('eq', call.port) }}"
  fault:
    object: NetworkPolicy/{{ call.policy }}
    patch:
      spec:
        ingress: ["{{ dict(current('NetworkPolicy/' ~ call.policy).spec.ingress[0], ports=[{'port': port, 'protocol': 'TCP'}]) }}"]
    evidence: [{source: objects, about: "NetworkPolicy/{{ call.policy }}", contains: ['"port":{{ port }}']}]
  triggers: [{object: "Deployment/{{ call.caller }}", rollout: restart, when: "{{ call.long_lived }}"}]
