version: 1
difficulty: expert
name: canary-renames-queue
family: silent
description: A canary queues its half of the orders under a name that no worker reads.
summary: The canary {{ service.name }}-canary pushes its orders onto orders:accepted, where they stay.
draw:
  service: ["{{ app.service.checkout }}"]
faults:
  - object: Deployment/{{ service.name }}-canary
    create: "{{ canary(current('Deployment/' ~ service.name), service.flawed.renamed_queue) }}"
    evidence:
      - {source: objects, about: "Deployment/{{ service.name }}-canary"}
      - {source: stores, about: valkey, contains: ["list orders:accepted"]}
repair: Delete Deployment {{ service.name }}-canary, and move its orders to orders:pending.
responses:
  reference: |
    undo "deployment/$(changed deployments | jq -r 'select(.metadata.labels.track and .spec.template.spec.containers[0].name == "checkout").metadata.name')"
    valkey DEL orders:accepted
    settle_books
  tempting: |
    kubectl delete deployments --selector "track,app=${names[checkout]}"
    restart order-worker
