version: 1
difficulty: expert
name: other-database-pending
family: quiet
description: A setting that no pod has loaded yet names an empty database of Valkey's.
summary: Apart from that, ConfigMap {{ service.config }} has been pointed at an empty database of Valkey's, which the next pod of {{ service.name }} will load.
draw:
  service: ["{{ app.service['order-worker'] }}"]
faults:
  - object: ConfigMap/{{ service.config }}
    patch: {data: {VALKEY_URL: "redis://{{ named('valkey') }}:6379/1"}}
    evidence:
      - {source: objects, about: "ConfigMap/{{ service.config }}", contains: [":6379/1"]}
triggers: [{object: "Deployment/{{ service.name }}", rollout: restart}]
repair: Undo the change to ConfigMap {{ service.config }} too.
responses:
  reference: undo "$(config order-worker)"
  tempting: restart order-worker
