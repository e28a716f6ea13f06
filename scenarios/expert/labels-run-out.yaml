version: 1
difficulty: expert
name: labels-run-out
family: nothing-changed
description: A wholesale order uses up the block of shipping labels that the shop is set to.
summary: ConfigMap {{ service.config }} names a block of labels, and one large order takes the last of them.
draw:
  service: ["{{ app.service.inventory }}"]
  units: [50000, 64000]
faults:
  - object: ConfigMap/{{ service.config }}
    patch: {data: {LABEL_BLOCK: L-23}}
    latent: true
    evidence:
      - {source: objects, about: "ConfigMap/{{ service.config }}", contains: [L-23]}
      - {source: logs, about: inventory, contains: [no label left in block L-23]}
waves:
  - journey:
      - {request: POST /api/cart, json: {product: "{n}", quantity: "{{ units }}"}}
      - {request: POST /api/checkout, json: {country: DE}}
repair: Name a block that has labels left in ConfigMap {{ service.config }}, restart {{ service.name }}, and queue the dead letters again.
responses:
  reference: |
    configure inventory LABEL_BLOCK "$(sql -c 'SELECT name FROM label_blocks ORDER BY size - used DESC LIMIT 1')"
    settle_books
  tempting: |
    restart inventory
    replay_dead_letters
