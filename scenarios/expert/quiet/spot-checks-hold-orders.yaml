version: 1
difficulty: expert
name: spot-checks-hold-orders
family: quiet
description: A release marks one order in 54 as shipped, and does not ship it.
summary: Apart from that, a release of {{ service.name }} leaves one order in 54 unshipped.
draw:
  service: ["{{ app.service['order-worker'] }}"]
faults:
  - object: Deployment/{{ service.name }}
    patch: {spec: {template: {spec: {containers: [{name: "{{ service.container }}", image: "{{ service.flawed.spot_checks }}"}]}}}}
    evidence:
      - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ service.flawed.spot_checks }}"]}
      - {source: stores, about: postgres, contains: ["| shipped, with no shipment"]}
repair: Roll Deployment {{ service.name }} back too, and ship those orders.
responses:
  reference: |
    roll_back order-worker
    settle_books
  tempting: settle_books
