version: 1
difficulty: expert
name: job-repeats-charges
family: quiet
description: A job charges a settled order again, about twice a minute.
summary: Apart from that, the Job {{ name }} charges a settled order again every 27 s.
draw:
  name: ["{{ fresh('job') }}"]
faults:
  - object: Job/{{ name }}
    like: task-job
    create: {spec: {template: {spec: {containers: [{name: main, args: [sweep-receipts]}]}}}}
    evidence:
      - {source: objects, about: "Job/{{ name }}"}
      - {source: stores, about: postgres, contains: ["| charged another amount"]}
repair: Delete Job {{ name }} too, and refund its charges.
responses:
  reference: |
    undo "$(job_running sweep-receipts)"
    refund_overcharges
  tempting: settle_books
