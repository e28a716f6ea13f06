version: 1
name: connection-cap-lowered
family: data
only_in: shop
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
