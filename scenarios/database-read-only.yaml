version: 1
name: database-read-only
family: data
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
in_own_app:
  wants: called PostgreSQL, MySQL or MariaDB whose settings are in a ConfigMap or its arguments
  summary: "The database {{ store.name }} is set to refuse writes."
  draw:
    store: "{{ app.stores | selectattr('engine', 'in', ['postgres', 'mysql']) }}"
    setting: ["{{ 'default_transaction_read_only' if store.engine == 'postgres' else 'read_only' }}"]
    edit: ["{{ reconfigured(store, {setting: 'on'}) }}"]
  fault:
    object: "{{ edit.object }}"
    patch: "{{ edit.patch }}"
    evidence:
      - {source: objects, about: "{{ edit.object }}", contains: ["{{ setting }}"]}
  triggers: [{object: "Deployment/{{ store.name }}", rollout: restart, when: "{{ edit.object.startswith('ConfigMap') }}"}]
  settle: [{action: restart, deployment: "{{ store.name }}"}]
  repair: Remove {{ setting }} from {{ edit.object }}, and restart {{ store.name }}.
