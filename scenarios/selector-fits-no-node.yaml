version: 1
name: selector-fits-no-node
family: scheduling
description: A node selector names a label that no node has.
summary: "{{ service.name }} now asks for nodes with {{ selector | tojson }}, and there are none."
draw:
  service: "{{ app.services }}"
  selector: [{platform.internal/pool: general-v2}, {platform.internal/disk: nvme}, {topology.kubernetes.io/zone: north-3c}]
fault:
  object: Deployment/{{ service.name }}
  patch: {spec: {template: {spec: {nodeSelector: "{{ selector }}"}}}}
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: [nodeSelector]}
    - {source: events, contains: [FailedScheduling, node affinity/selector]}
hurts: rollouts
repair: Remove the nodeSelector from Deployment {{ service.name }}.
