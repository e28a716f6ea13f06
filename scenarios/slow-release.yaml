version: 1
name: slow-release
family: rollout
only_in: shop
description: A release waits for batches that never fill.
summary: A release of {{ service.name }} holds each charge back for a batch that never fills.
draw:
  service: ["{{ app.service.payment }}"]
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers: [{name: "{{ service.container }}", image: "{{ service.flawed.batched_ledger }}"}]
  evidence:
    - {source: objects, about: Deployment/payment, contains: ["{{ service.flawed.batched_ledger }}"]}
    - {source: traces, about: payment, contains: [await ledger batch]}
hurts: payment
repair: Roll Deployment {{ service.name }} back to {{ service.image }}.
