# What an edit can start from with `like`. The `args` of its container `main` name a task of apps/retail/batch.
{% import "shop/parts.yaml" as parts with context %}
task-job:
  spec:
    backoffLimit: 3
    template:
      metadata: {labels: {tier: batch}}
      spec:
        restartPolicy: OnFailure
        serviceAccountName: {{ n.jobs }}
        enableServiceLinks: false
        terminationGracePeriodSeconds: 1
        securityContext: {runAsNonRoot: true, runAsUser: 1000}
        containers:
          - name: main
            image: {{ image("retail/batch") }}
            resources: {requests: {cpu: 5m, memory: 32Mi}, limits: {memory: 96Mi}}
            env:
            - {name: PGHOST, value: {{ n.postgres }}}
            - {name: PGUSER, value: shop}
            - {name: PGDATABASE, value: postgres}
            - {name: VALKEY_HOST, value: {{ n.valkey }}}
{{ parts.secret_env("PGPASSWORD", "postgres-credentials", "password") }}
{{ parts.secret_env("VALKEY_PASSWORD", "valkey-credentials", "password") }}
