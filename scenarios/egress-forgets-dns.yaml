version: 1
name: egress-forgets-dns
family: network
only_in: shop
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
