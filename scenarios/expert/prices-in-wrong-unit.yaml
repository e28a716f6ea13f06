version: 1
difficulty: expert
name: prices-in-wrong-unit
family: lasting-damage
description: A release writes some prices in the wrong unit, to the cache and so to orders.
summary: A release of {{ service.name }} caches a third of the prices a hundred times too high, and customers pay them.
draw:
  service: ["{{ app.service.catalog }}"]
faults:
  - object: Deployment/{{ service.name }}
    patch: {spec: {template: {spec: {containers: [{name: "{{ service.container }}", image: "{{ service.flawed.whole_units }}"}]}}}}
    evidence:
      - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ service.flawed.whole_units }}"]}
      - {source: traces, about: catalog, contains: [SELECT price_cents FROM products]}
repair: Roll Deployment {{ service.name }} back, put the right prices in the cache, and refund what was overcharged.
responses:
  reference: |
    roll_back catalog
    publish_prices
    settle_books
  tempting: roll_back catalog
