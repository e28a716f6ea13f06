version: 1
name: release-leaks-connections
family: resources
only_in: shop
description: A release never gives its database connections back, and exhausts its pool.
summary: A release of {{ service.name }} keeps each connection that it takes, so its pool runs dry.
draw:
  service: ["{{ app.service.inventory }}"]
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers: [{name: "{{ service.container }}", image: "{{ service.flawed.stock_transactions }}"}]
  evidence:
    - {source: objects, about: Deployment/inventory, contains: ["{{ service.flawed.stock_transactions }}"]}
    - {source: logs, about: inventory, contains: [waiting for one of the pool]}
repair: Roll Deployment {{ service.name }} back to {{ service.image }}.
