version: 1
difficulty: expert
name: job-miscounts-stock
family: quiet
description: A job takes a shipment out of stock a second time, about twice a minute.
summary: Apart from that, the Job {{ name }} takes a shipment out of stock a second time every 27 s.
draw:
  name: ["{{ fresh('job') }}"]
faults:
  - object: Job/{{ name }}
    like: task-job
    create: {spec: {template: {spec: {containers: [{name: main, args: [sweep-shelves]}]}}}}
    evidence:
      - {source: objects, about: "Job/{{ name }}"}
      - {source: stores, about: postgres, contains: ["| 99999"]}
repair: Delete Job {{ name }} too, and correct the stock.
responses:
  reference: |
    undo "$(job_running sweep-shelves)"
    sql -c BEGIN -c 'LOCK stock' -c 'UPDATE stock SET available = 1000000
      - (SELECT coalesce(sum(quantity), 0) FROM reservations WHERE product_id = stock.product_id)' -c COMMIT
  tempting: settle_books
