version: 1
difficulty: expert
name: worker-drops-gifts
family: silent
description: A release marks one kind of order as shipped, and does not ship it. Nothing fails.
summary: A release of {{ service.name }} charges for gifts and marks them as shipped, but sends none to inventory.
draw:
  service: ["{{ app.service['order-worker'] }}"]
faults:
  - object: Deployment/{{ service.name }}
    patch: {spec: {template: {spec: {containers: [{name: "{{ service.container }}", image: "{{ service.flawed.wrapping_desk }}"}]}}}}
    evidence:
      - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ service.flawed.wrapping_desk }}"]}
      - {source: stores, about: postgres, contains: ["| shipped, with no shipment"]}
repair: Roll Deployment {{ service.name }} back. Mark the orders that have no shipment as paid, and queue them again.
responses:
  reference: |
    roll_back order-worker
    settle_books
  tempting: |
    roll_back order-worker
    replay_dead_letters
