# The other changes of an expert incident. Each is live: customers' requests pass through what it changes.
# Those of one entry are made together, as a setting and the restart that loads it are.
changes:
  - &a-release
    draw: {service: "{{ app.services }}"}
    edits: [{object: "Deployment/{{ service.name }}", rollout: release}]
  - *a-release
  - *a-release
  - draw: {service: ["{{ app.service.cart }}", "{{ app.service.storefront }}"]}
    edits:
      - object: Deployment/{{ service.name }}-canary
        create: "{{ canary(current('Deployment/' ~ service.name), service.next_image) }}"
  - draw:
      service: "{{ app.services | selectattr('upstreams') | rejectattr('role', 'eq', 'order-worker') }}"
      data: [{HTTP_TIMEOUT_SECONDS: "2.5"}, {HTTP_RETRIES: "3"}, {RETRY_BACKOFF_SECONDS: "0.005"}]
    edits: &reconfigure
      - {object: "ConfigMap/{{ service.config }}", patch: {data: "{{ data }}"}}
      - {object: "Deployment/{{ service.name }}", rollout: restart}
  - draw:
      service: ["{{ app.service.checkout }}", "{{ app.service.inventory }}", "{{ app.service.payment }}"]
      data: [{DB_POOL_SIZE: "2"}, {DB_TIMEOUT_SECONDS: "1.5"}, {DB_POOL_SIZE: "9"}]
    edits: *reconfigure
  - draw: {service: ["{{ app.service.reports }}"], data: [{PGUSER: analyst}]}
    edits: *reconfigure
  - draw: {service: ["{{ app.service.payment }}"], data: [{IDEMPOTENCY_KEY_SECONDS: "15"}]}
    edits: *reconfigure
  # These wait for their service's next restart.
  - draw:
      pending:
        - {service: "{{ app.service.reports }}", data: {PGUSER: analyst}}
        - {service: "{{ app.service.inventory }}", data: {LABEL_BLOCK: L-23}}
        - {service: "{{ app.service.checkout }}", data: {VALKEY_URL: "redis://{{ named('valkey') }}:6379/0"}}
    edits: [{object: "ConfigMap/{{ pending.service.config }}", patch: {data: "{{ pending.data }}"}}]
  - draw: {role: [cart, inventory, payment]}
    edits:
      - object: ConfigMap/desired-state
        patch: {data: {"services.{{ named(role) }}": '{"spec": {"ports": [{"name": "http", "port": 8080, "targetPort": "http"}]}}'}}
  - draw: {call: "{{ app.calls | rejectattr('by', 'eq', 'nginx') }}", newcomer: ["{{ fresh('job') }}"]}
    edits:
      - object: NetworkPolicy/{{ call.policy }}
        patch:
          spec:
            ingress:
              - ports: [{port: "{{ call.port }}", protocol: TCP}]
                from: [{podSelector: {matchExpressions: [{key: app, operator: In, values: "{{ (call.callers + [newcomer]) | sort }}"}]}}]
  - draw: {task: [[migrate, "13"], [migrate, "14"], [migrate, "17"]]}
    edits: &a-task
      - object: Job/{{ fresh('job') }}
        like: task-job
        create: {spec: {template: {spec: {containers: [{name: main, args: "{{ task }}"}]}}}}
  - draw: {task: [[publish-prices], [restore-counters, invoices]]}
    edits: *a-task
  - draw: {task: [[purge-keys], [export-sales], [sweep-invoices], [sweep-invoices]]}
    edits: *a-task
