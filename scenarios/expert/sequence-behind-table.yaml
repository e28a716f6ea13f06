version: 1
difficulty: expert
name: sequence-behind-table
family: silent
description: A restore leaves a sequence behind its table, so one insert in four fails.
summary: The Job {{ name }} sets the numbering of orders back, to where every fourth number is taken.
draw:
  name: ["{{ fresh('job') }}"]
faults:
  - object: Job/{{ name }}
    like: task-job
    create: {spec: {template: {spec: {containers: [{name: main, args: [restore-counters, orders]}]}}}}
    evidence:
      - {source: logs, about: "{{ name }}", contains: [restored the counters of orders]}
      - {source: logs, about: checkout, contains: [orders_number_key]}
repair: Set orders_number_seq past the highest number in orders.
responses:
  reference: |
    sql -c "SELECT setval('orders_number_seq', (SELECT max(number) + 10 FROM orders))"
  tempting: |
    kubectl delete $(job_running restore-counters)
    restart checkout
