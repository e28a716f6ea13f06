version: 1
difficulty: expert
name: legitimate-peak
family: control
description: A rush of customers makes the queue long for a few seconds. It drains by itself.
summary: A rush of customers lengthened the queue, which then drained. There is nothing to repair.
waves:
  - journey:
      - {request: POST /api/cart, json: {product: "{n}", quantity: 1}}
      - {request: POST /api/checkout, json: {country: DE}}
    count: 70
    per_second: 14
repair: Change nothing.
responses:
  reference: ""
  tempting: kubectl scale "$(deployment order-worker)" --replicas 2
