version: 1
name: egress-forgets-dns
family: network
description: An egress policy loses its rule for DNS.
summary: The egress policy of {{ named('payment') }} no longer lets it reach DNS.
needs: [network-policy]
draw:
  rules: ["{{ current('NetworkPolicy/payment-egress').spec.egress }}"]
  dns: [[], [{to: "{{ rules[1].to }}", ports: [{port: 53, protocol: TCP}]}]]
fault:
  object: NetworkPolicy/payment-egress
  patch: {spec: {egress: "{{ rules[:1] + dns + rules[2:] }}"}}
  evidence:
    - {source: objects, about: NetworkPolicy/payment-egress}
    - {source: logs, about: payment, contains: ["call to {{ named('postgres') }} failed"]}
hurts: payment
repair: Allow UDP and TCP port 53 to kube-system again in NetworkPolicy {{ named('payment-egress') }}.
in_own_app:
  wants: workload that is known to call another, and has no egress policy yet
  summary: The egress policy of {{ call.caller }} no longer lets it reach DNS.
  draw:
    call: "{{ app.calls | rejectattr('egress_limited') }}"
    name: ["{{ fresh(call.caller ~ '-egress') }}"]
    # The second rule is for the Kubernetes API.
    rules: [[{to: [{podSelector: {}}]}, {ports: [{port: 443, protocol: TCP}, {port: 6443, protocol: TCP}]}]]
    dns: [{ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]}]
  setup:
    - object: NetworkPolicy/{{ name }}
      create:
        spec:
          podSelector: {matchLabels: "{{ app.service[call.caller].labels }}"}
          policyTypes: [Egress]
          egress: "{{ rules + [dns] }}"
  fault:
    object: NetworkPolicy/{{ name }}
    patch: {spec: {egress: "{{ rules }}"}}
    evidence: [{source: objects, about: "NetworkPolicy/{{ name }}"}]
  hurts: "{{ call.caller }}"
  triggers: [{object: "Deployment/{{ call.caller }}", rollout: restart}]
  repair: Allow UDP and TCP port 53 again in NetworkPolicy {{ name }}.
