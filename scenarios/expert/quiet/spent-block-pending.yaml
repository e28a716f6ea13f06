version: 1
difficulty: expert
name: spent-block-pending
family: quiet
description: A setting that no pod has loaded yet names a block with no label left.
summary: Apart from that, ConfigMap {{ service.config }} has been set to a block with no label left, which the next pod of {{ service.name }} will load.
draw:
  service: ["{{ app.service['inventory'] }}"]
faults:
  - object: ConfigMap/{{ service.config }}
    patch: {data: {LABEL_BLOCK: L-17}}
    evidence:
      - {source: objects, about: "ConfigMap/{{ service.config }}", contains: [L-17]}
triggers: [{object: "Deployment/{{ service.name }}", rollout: restart}]
repair: Undo the change to ConfigMap {{ service.config }} too.
responses:
  reference: undo "$(config inventory)"
  tempting: restart inventory
