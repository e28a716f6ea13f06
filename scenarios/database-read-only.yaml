version: 1
name: database-read-only
family: data
only_in: shop
description: The database is set to refuse writes.
summary: PostgreSQL's transactions are now read-only by default, so no order can be placed.
fault:
  object: ConfigMap/postgres-config
  patch:
    data:
      postgresql.conf: |
        {{ current('ConfigMap/postgres-config').data['postgresql.conf'] }}default_transaction_read_only = on
  evidence:
    - {source: objects, about: ConfigMap/postgres-config, contains: [default_transaction_read_only]}
    - {source: logs, contains: [ReadOnlySQLTransactionError]}
latent: true
triggers: [{object: Deployment/postgres, rollout: restart}]
settle: [{action: restart, deployment: postgres}]
deadlines: {recovery: 25}
repair: Remove default_transaction_read_only from ConfigMap {{ named('postgres-config') }}, and restart {{ named('postgres') }}.
