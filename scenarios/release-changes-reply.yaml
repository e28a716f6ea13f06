version: 1
name: release-changes-reply
family: rollout
only_in: shop
description: A release renames a field that its caller reads.
summary: A release of {{ service.name }} renames the price in its reply, and {{ named('cart') }} fails on it.
draw:
  service: ["{{ app.service.catalog }}"]
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers: [{name: "{{ service.container }}", image: "{{ service.flawed.renamed_price }}"}]
  evidence:
    - {source: objects, about: Deployment/catalog, contains: ["{{ service.flawed.renamed_price }}"]}
    - {source: logs, about: cart, contains: [KeyError, price_cents]}
    - {source: traces, about: catalog, contains: [unit_price]}
repair: Roll Deployment {{ service.name }} back to {{ service.image }}.
