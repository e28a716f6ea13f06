version: 1
difficulty: expert
name: reading-role-pending
family: quiet
description: A setting that no pod has loaded yet names the role that cannot write.
summary: Apart from that, ConfigMap {{ service.config }} has been changed to the read-only role, which the next pod of {{ service.name }} will load.
draw:
  service: ["{{ app.service['payment'] }}"]
faults:
  - object: ConfigMap/{{ service.config }}
    patch: {data: {PGUSER: analyst}}
    evidence:
      - {source: objects, about: "ConfigMap/{{ service.config }}", contains: [analyst]}
triggers: [{object: "Deployment/{{ service.name }}", rollout: restart}]
repair: Undo the change to ConfigMap {{ service.config }} too.
responses:
  reference: undo "$(config payment)"
  tempting: restart payment
