version: 1
difficulty: expert
name: card-fee-on-trial
family: quiet
description: A release adds a fee to one charge in 54.
summary: Apart from that, a release of {{ service.name }} adds 35 cents to one charge in 54.
draw:
  service: ["{{ app.service.payment }}"]
faults:
  - object: Deployment/{{ service.name }}
    patch: {spec: {template: {spec: {containers: [{name: "{{ service.container }}", image: "{{ service.flawed.card_fee }}"}]}}}}
    evidence:
      - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ service.flawed.card_fee }}"]}
      - {source: stores, about: postgres, contains: ["| charged another amount"]}
repair: Roll Deployment {{ service.name }} back too, and refund the fees.
responses:
  reference: |
    roll_back payment
    settle_books
  tempting: settle_books
