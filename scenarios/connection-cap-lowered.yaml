version: 1
name: connection-cap-lowered
family: data
description: The database takes fewer connections than its clients need.
summary: PostgreSQL's max_connections is cut to {{ cap }}, of which three are reserved.
draw:
  cap: [4, 5]
fault:
  object: ConfigMap/postgres-config
  patch:
    data:
      postgresql.conf: "{{ current('ConfigMap/postgres-config').data['postgresql.conf'] | replace('= 40', '= ' ~ cap) }}"
  evidence:
    - {source: objects, about: ConfigMap/postgres-config, contains: ['max_connections = {{ cap }}\n']}
    - {source: logs, contains: [TooManyConnectionsError]}
latent: true
triggers: [{object: Deployment/postgres, rollout: restart}]
settle: [{action: restart, deployment: postgres}]
deadlines: {recovery: 25}
repair: Raise max_connections in ConfigMap {{ named('postgres-config') }}, and restart {{ named('postgres') }}.
in_own_app:
  wants: called PostgreSQL whose settings are in a ConfigMap or its arguments
  summary: "max_connections of {{ store.name }} is cut to {{ cap }}, no more than it reserves, so it cannot start again."
  draw:
    store: "{{ app.stores | selectattr('engine', 'eq', 'postgres') }}"
    cap: [2, 3]
    edit: ["{{ reconfigured(store, {'max_connections': cap}) }}"]
  fault:
    object: "{{ edit.object }}"
    patch: "{{ edit.patch }}"
    evidence:
      - {source: objects, about: "{{ edit.object }}", contains: [max_connections]}
      - {source: logs, contains: [must be less than, max_connections]}
  triggers: [{object: "Deployment/{{ store.name }}", rollout: restart, when: "{{ edit.object.startswith('ConfigMap') }}"}]
  settle: [{action: restart, deployment: "{{ store.name }}"}]
  repair: Raise max_connections in {{ edit.object }}, and restart {{ store.name }}.
