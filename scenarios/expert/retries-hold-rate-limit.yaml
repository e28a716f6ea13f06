version: 1
difficulty: expert
name: retries-hold-rate-limit
family: overload
description: After a rush, the worker's own retries keep the bank refusing every call.
summary: >-
  ConfigMap {{ service.config }} has always let the worker make {{ rate }} attempts a second, and the bank takes 10. A rush
  of customers fills the queue, and from then on the retries alone keep the bank refusing.
draw:
  service: ["{{ app.service['order-worker'] }}"]
  rate: ["20", "24"]  # Well over the limit, also where a busy machine slows the worker.
faults:
  - object: ConfigMap/{{ service.config }}
    patch: {data: {ORDERS_PER_SECOND: "{{ rate }}"}}
    latent: true
    evidence:
      - {source: objects, about: "ConfigMap/{{ service.config }}", contains: [ORDERS_PER_SECOND]}
      - {source: logs, about: payment, contains: [the bank refused the call]}
waves:
  - journey:
      - {request: POST /api/cart, json: {product: "{n}", quantity: 1}}
      - {request: POST /api/checkout, json: {country: DE}}
    count: 70
    per_second: 14
    recurs: true
repair: Lower ORDERS_PER_SECOND in ConfigMap {{ service.config }} below the bank's limit, restart {{ service.name }}, and let the queue drain.
responses:
  reference: |
    configure order-worker ORDERS_PER_SECOND 9
    sleep 5
    settle_books
  tempting: |
    kubectl scale "$(deployment order-worker)" "$(deployment payment)" --replicas 2
