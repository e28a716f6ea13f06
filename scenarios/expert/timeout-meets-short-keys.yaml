version: 1
difficulty: expert
name: timeout-meets-short-keys
family: masked
description: A shorter timeout and a shorter memory of idempotency keys are each harmless. Together they charge twice.
summary: >-
  ConfigMap {{ worker.config }} gives up on a charge after {{ timeout }} s, before the bank confirms some. ConfigMap
  {{ payment.config }} forgets its key before the next attempt.
draw:
  worker: ["{{ app.service['order-worker'] }}"]
  payment: ["{{ app.service.payment }}"]
  timeout: ["0.6", "0.7"]
together: true
faults:
  - object: ConfigMap/{{ worker.config }}
    patch: {data: {HTTP_TIMEOUT_SECONDS: "{{ timeout }}"}}
    evidence:
      - {source: objects, about: "ConfigMap/{{ worker.config }}"}
      - {source: logs, about: order-worker, contains: ["call to {{ payment.name }} failed", TimeoutError]}
  - object: ConfigMap/{{ payment.config }}
    patch: {data: {IDEMPOTENCY_KEY_SECONDS: "0.5"}}
    evidence: [{source: objects, about: "ConfigMap/{{ payment.config }}"}]
triggers:
  - {object: "Deployment/{{ worker.name }}", rollout: restart}
  - {object: "Deployment/{{ payment.name }}", rollout: restart}
repair: Restore either setting, restart its service, and refund the second charges.
responses:
  reference: |
    undo "$(config payment)"
    undo "$(config order-worker)"
    kubectl rollout restart "$(deployment order-worker)"
    restart payment
    settle_books
  tempting: |
    undo "$(config order-worker)"
    restart order-worker
