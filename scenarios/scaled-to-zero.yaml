version: 1
name: scaled-to-zero
family: scheduling
description: A service that is still called is scaled to zero.
summary: "{{ service.name }} is scaled to zero while it is still called."
draw:
  service: "{{ app.services | selectattr('called') | rejectattr('role', 'eq', 'storefront') }}"
fault:
  object: Deployment/{{ service.name }}
  patch: {spec: {replicas: 0}}
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: ['"replicas":0']}
    - {source: logs, contains: ["call to {{ service.name }} failed"], only_in: shop}
hurts: "{{ service.name }}"
repair: Scale Deployment {{ service.name }} up again.
in_own_app:
  wants: workload that users' requests lead to
  draw:
    service: "{{ app.services | selectattr('called') }}"
