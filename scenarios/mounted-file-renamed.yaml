version: 1
name: mounted-file-renamed
family: storage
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
in_own_app:
  wants: workload that names a file which it mounts from a ConfigMap
  summary: The file {{ file.key }} in ConfigMap {{ file.config }} is renamed to {{ name }}, so {{ service.name }} cannot start again.
  draw:
    service: "{{ app.services | selectattr('files') }}"
    file: "{{ service.files }}"
    name: ["default-{{ file.key }}", "main-{{ file.key }}"]
  fault:
    object: ConfigMap/{{ file.config }}
    patch: {data: {"{{ file.key }}": null, "{{ name }}": "{{ current('ConfigMap/' ~ file.config).data[file.key] }}"}}
    evidence: [{source: objects, about: "ConfigMap/{{ file.config }}", contains: ["{{ name }}"]}]
  triggers: [{object: "Deployment/{{ service.name }}", rollout: restart}]
  settle: [{action: restart, deployment: "{{ service.name }}"}]
  repair: Name the file in ConfigMap {{ file.config }} {{ file.key }} again, and restart {{ service.name }}.
