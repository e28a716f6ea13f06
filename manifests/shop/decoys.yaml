# Real changes that hurt nobody, written as scenarios are. Other look-alikes are made from the scenarios themselves.

rollouts:
  - &a-service
    draw: {service: "{{ app.services }}"}
    change: {object: "Deployment/{{ service.name }}", rollout: release}
  - <<: *a-service
    change: {object: "Deployment/{{ service.name }}", rollout: restart}
  - <<: *a-service
    change: {object: "Deployment/{{ service.name }}", patch: {spec: {replicas: "{{ service.replicas + 1 }}"}}}
  - <<: *a-service
    change:
      object: Deployment/{{ service.name }}
      patch: {spec: {template: {spec: {containers: [{name: "{{ service.container }}", resources: {limits: {memory: 160Mi}}}]}}}}

ordinary:
  - draw:
      service: "{{ app.services }}"
      spec:
        - {revisionHistoryLimit: 3}
        - {progressDeadlineSeconds: 240}
        - {strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
    change: {object: "Deployment/{{ service.name }}", patch: {spec: "{{ spec }}"}}
  - draw: {call: "{{ app.calls }}", newcomer: ["{{ fresh('job') }}"]}
    change:
      object: NetworkPolicy/{{ call.policy }}
      patch:
        spec:
          ingress:
            - ports: [{port: "{{ call.port }}", protocol: TCP}]
              from:
                - podSelector:
                    matchExpressions: [{key: app, operator: In, values: "{{ call.callers + [newcomer] }}"}]
  - draw: {call: "{{ app.calls }}", port: [9090, 8081, 6060]}
    change:
      object: Service/{{ call.callee }}
      patch: {spec: {ports: [{name: debug, port: "{{ port }}", targetPort: "{{ port }}"}]}}
  - draw: {call: "{{ app.calls | selectattr('by', 'eq', 'http') }}"}
    change: {object: "Service/{{ call.callee }}", patch: {spec: {ports: [{name: http, targetPort: http}]}}}
  - draw: {call: "{{ app.calls | selectattr('by', 'eq', 'http') }}"}
    change: {object: "Service/{{ call.callee }}", patch: {spec: {selector: {tier: backend}}}}
  - draw:
      service: "{{ app.services }}"
      data: [{DB_POOL_SIZE: "3"}, {DB_TIMEOUT_SECONDS: "2.5"}, {HTTP_RETRIES: "2"}, {RETRY_BACKOFF_SECONDS: "0.02"}]
    change: {object: "ConfigMap/{{ service.config }}", patch: {data: "{{ data }}"}}
  - draw: {data: [{NL: "0.21"}, {FR: "0.21"}, {US: null}]}
    change: {object: ConfigMap/tax-rates, patch: {data: "{{ data }}"}}
  - change: {object: Secret/ledger, patch: {data: {signing-key: "{{ password() }}"}}}
  - draw: {store: [postgres, valkey]}
    change: {object: "Secret/{{ store }}-credentials", patch: {data: {next-password: "{{ password() }}"}}}
  - draw: {hard: [{pods: "28"}, {requests.cpu: 900m}, {requests.memory: 3Gi}, {limits.memory: 4800Mi}]}
    change: {object: ResourceQuota/compute, patch: {spec: {hard: "{{ hard }}"}}}
  - draw: {memory: [128Mi, 384Mi]}
    change:
      object: LimitRange/container-defaults
      patch: {spec: {limits: [{type: Container, default: {memory: "{{ memory }}"}, defaultRequest: {cpu: 25m, memory: 64Mi}}]}}
  - draw: {verbs: [[get, watch], [get, list]]}
    change:
      object: Role/tax-rates-reader
      patch: {rules: [{apiGroups: [""], resources: [configmaps], resourceNames: ["{{ named('tax-rates') }}"], verbs: "{{ verbs }}"}]}
  - draw: {binding: [checkout-tax-rates, maintenance]}
    change:
      object: RoleBinding/{{ binding }}
      patch:
        subjects: >-
          {{ [{'kind': 'ServiceAccount', 'name': fresh('jobs'), 'namespace': app.namespace}]
          + current('RoleBinding/' ~ binding).subjects }}
  - draw: {account: [apps, jobs, checkout], team: [retail, platform, payments]}
    change: {object: "ServiceAccount/{{ account }}", patch: {metadata: {labels: {team: "{{ team }}"}}}}
  - draw: {backup: [nightly, hourly, none]}
    change: {object: PersistentVolumeClaim/postgres-data, patch: {metadata: {labels: {backup: "{{ backup }}"}}}}
  - draw: {mode: [warn, audit]}
    change:
      object: Namespace/{{ app.namespace }}
      patch: {metadata: {labels: {"pod-security.kubernetes.io/{{ mode }}": restricted}}}
  - draw: {account: ["{{ fresh('jobs') }}"], table: [orders, payments, reservations]}
    setup: &own-account [{object: "ServiceAccount/{{ account }}", create: {automountServiceAccountToken: false}}]
    change:
      object: Job/{{ fresh('job') }}
      like: sql-job
      create: {spec: {template: {spec: {serviceAccountName: "{{ account }}", containers: [{name: main, args: ["psql -c 'SELECT count(*) FROM {{ table }}'"]}]}}}}
  - draw: {account: ["{{ fresh('jobs') }}"], table: [orders, payments, reservations], hour: "{{ range(24) }}"}
    setup: *own-account
    change:
      object: CronJob/{{ fresh('job') }}
      like: sql-cronjob
      create:
        spec:
          schedule: 20 {{ hour }} * * *
          jobTemplate: {spec: {template: {spec: {serviceAccountName: "{{ account }}", containers: [{name: main, args: ["psql -c 'SELECT count(*) FROM {{ table }}'"]}]}}}}

lookalikes:
  # The caller that it drops has long been retired.
  - draw: {call: "{{ app.calls }}", retired: ["{{ fresh(call.caller_role) }}"]}
    setup:
      - object: NetworkPolicy/{{ call.policy }}
        patch:
          spec:
            ingress:
              - ports: [{port: "{{ call.port }}", protocol: TCP}]
                from:
                  - podSelector:
                      matchExpressions: [{key: app, operator: In, values: "{{ (call.callers + [retired]) | unique | sort }}"}]
    change:
      object: NetworkPolicy/{{ call.policy }}
      patch:
        spec:
          ingress:
            - ports: [{port: "{{ call.port }}", protocol: TCP}]
              from:
                - podSelector:
                    matchExpressions: [{key: app, operator: In, values: "{{ call.callers | reject('eq', retired) }}"}]
  - draw: {call: "{{ app.calls }}", port: [80, 8000, 8081]}
    setup: [{object: "Service/{{ call.callee }}", patch: {spec: {ports: [{name: web, port: 80, targetPort: "{{ call.port }}"}]}}}]
    change: {object: "Service/{{ call.callee }}", patch: {spec: {ports: [{name: web, targetPort: "{{ port }}"}]}}}
  # No user orders from these countries.
  - draw: {country: [FR, GB, JP], rate: [20%, "0,20"]}
    change: {object: ConfigMap/tax-rates, patch: {data: {"{{ country }}": "{{ rate }}"}}}
  # Only a pod that starts reads it, and it does not call that service.
  - draw: {service: "{{ app.services | rejectattr('upstreams') }}", other: [catalog, cart]}
    setup: [{object: "ConfigMap/{{ service.config }}", patch: {data: {"{{ other | upper }}_URL": "http://{{ named(other) }}:8080"}}}]
    change: {object: "ConfigMap/{{ service.config }}", patch: {data: {"{{ other | upper }}_URL": "http://{{ fresh(other) }}:8080"}}}
  - draw:
      name: ["{{ fresh('container-defaults') }}"]
      limits:
        - [{type: PersistentVolumeClaim, max: {storage: 50Gi}}, {type: PersistentVolumeClaim, max: {storage: 2Gi}}]
        - [{type: Container, max: {memory: 2Gi}, default: {memory: 256Mi}}, {type: Container, max: {memory: 400Mi}, default: {memory: 256Mi}}]
        - [{type: Container, min: {memory: 1Mi}, defaultRequest: {memory: 64Mi}}, {type: Container, min: {memory: 16Mi}, defaultRequest: {memory: 64Mi}}]
        - [{type: Container, maxLimitRequestRatio: {memory: 20}}, {type: Container, maxLimitRequestRatio: {memory: 6}}]
    setup: [{object: "LimitRange/{{ name }}", create: {spec: {limits: ["{{ limits[0] }}"]}}}]
    change: {object: "LimitRange/{{ name }}", patch: {spec: {limits: ["{{ limits[1] }}"]}}}
  # No request reads these tables, and no service uses that database of Valkey's.
  - draw: {account: ["{{ fresh('jobs') }}"], table: [invoices, refunds, customers], seconds: [1800, 3600]}
    setup: *own-account
    change:
      object: Job/{{ fresh('job') }}
      like: sql-job
      create:
        spec:
          template:
            spec:
              serviceAccountName: "{{ account }}"
              containers:
                - name: main
                  args:
                    - >-
                      until psql -e -c 'SET statement_timeout = 0' -c BEGIN -c 'LOCK {{ table }}'
                      -c 'SELECT count(*) FROM {{ table }}' -c 'SELECT pg_sleep({{ seconds }})'; do sleep 1; done
  - draw: {account: ["{{ fresh('jobs') }}"], database: [1, 2, 5]}
    setup: *own-account
    change:
      object: Job/{{ fresh('job') }}
      like: valkey-job
      create:
        spec: {template: {spec: {serviceAccountName: "{{ account }}", containers: [{name: main, args: ['while sleep 2; do valkey-cli -h "$VALKEY_HOST" -n {{ database }} FLUSHDB; done']}]}}}
  - draw:
      account: ["{{ fresh('jobs') }}"]
      script:
        - psql -e -c 'SET statement_timeout = 0' -c BEGIN -c 'LOCK invoices' -c 'SELECT pg_sleep(3600)'
        - >-
          while sleep 3; do psql -ec "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
          WHERE usename = current_user AND application_name = '{{ fresh('inventory') }}'"; done
    setup: *own-account
    change:
      object: CronJob/{{ fresh('job') }}
      like: sql-cronjob
      create:
        spec:
          schedule: "* * * * *"
          jobTemplate: {spec: {template: {spec: {serviceAccountName: "{{ account }}", containers: [{name: main, args: ["{{ script }}"]}]}}}}
