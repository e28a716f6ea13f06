version: 1
name: job-holds-table-lock
family: data
only_in: shop
description: A report job holds a lock on a table that requests need.
summary: The Job {{ name }} locks the table {{ target.table }}, and keeps its transaction open.
draw:
  name: ["{{ fresh('job') }}"]
  target: [{table: payments, user: payment}, {table: orders, user: checkout}]
  seconds: [1800, 3600]
fault:
  object: Job/{{ name }}
  like: sql-job
  create:
    spec:
      template:
        spec:
          containers:
            - name: main
              args:
                - >-
                  until psql -e -c 'SET statement_timeout = 0' -c BEGIN -c 'LOCK {{ target.table }}'
                  -c 'SELECT count(*) FROM {{ target.table }}' -c 'SELECT pg_sleep({{ seconds }})'; do sleep 1; done
  evidence:
    - {source: objects, about: "Job/{{ name }}"}
    - {source: logs, about: postgres, contains: [still waiting for]}
    - {source: traces, about: "{{ target.user }}", contains: ["{{ target.table }}", TimeoutError]}
hurts: "{{ target.user }}"
repair: Delete Job {{ name }}.
