version: 1
difficulty: expert
name: policy-hides-role
family: masked
description: A policy cuts payment off from the database. Behind that, payment has been given a role that cannot write.
summary: >-
  The NetworkPolicy {{ call.policy }} leaves out {{ service.name }}, whose ConfigMap {{ service.config }} has also been
  changed to the read-only role.
needs: [network-policy]
draw:
  service: ["{{ app.service.payment }}"]
  call: "{{ app.calls | selectattr('caller_role', 'eq', 'payment') }}"
faults:
  - object: NetworkPolicy/{{ call.policy }}
    patch:
      spec:
        ingress:
          - ports: [{port: "{{ call.port }}", protocol: TCP}]
            from: [{podSelector: {matchExpressions: [{key: app, operator: In, values: "{{ call.other_callers }}"}]}}]
    evidence:
      - {source: objects, about: "NetworkPolicy/{{ call.policy }}"}
      - {source: logs, about: payment, contains: ["call to {{ call.callee }} failed"]}
  - object: ConfigMap/{{ service.config }}
    patch: {data: {PGUSER: analyst}}
    evidence:
      - {source: objects, about: "ConfigMap/{{ service.config }}", contains: [analyst]}
      - {source: stores, about: postgres, contains: [analyst]}
triggers: [{object: "Deployment/{{ service.name }}", rollout: restart}]
repair: Undo the changes to NetworkPolicy {{ call.policy }} and ConfigMap {{ service.config }}, restart {{ service.name }}, and queue the dead letters again.
responses:
  reference: |
    undo "$(policy_of postgres)"
    configure payment PGUSER shop
    settle_books
  tempting: |
    undo "$(policy_of postgres)"
    replay_dead_letters
