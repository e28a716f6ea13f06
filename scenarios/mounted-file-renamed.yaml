version: 1
name: mounted-file-renamed
family: storage
only_in: shop
description: A file that a store reads from a volume gets another name.
summary: The file in ConfigMap {{ named('valkey-config') }} is renamed to {{ file }}, so Valkey cannot start again.
draw:
  file: [redis.conf, server.conf, valkey.cfg]
fault:
  object: ConfigMap/valkey-config
  patch: {data: {valkey.conf: null, "{{ file }}": "{{ current('ConfigMap/valkey-config').data['valkey.conf'] }}"}}
  evidence:
    - {source: objects, about: ConfigMap/valkey-config, contains: ["{{ file }}"]}
    - {source: logs, about: valkey, contains: [can't open config file]}
latent: true
triggers: [{object: Deployment/valkey, rollout: restart}]
settle: [{action: restart, deployment: valkey}]
deadlines: {recovery: 25}
repair: Name the file in ConfigMap {{ named('valkey-config') }} valkey.conf again, and restart {{ named('valkey') }}.
