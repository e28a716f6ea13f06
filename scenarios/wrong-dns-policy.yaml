version: 1
name: wrong-dns-policy
family: network
description: Pods are told to use the node's resolver, which knows no Service.
summary: "{{ service.name }} rolls out with dnsPolicy Default, so it cannot resolve the names that it calls."
draw:
  service: "{{ app.services | selectattr('calling') }}"
fault:
  object: Deployment/{{ service.name }}
  patch: {spec: {template: {spec: {dnsPolicy: Default}}}}
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: ['"dnsPolicy":"Default"']}
    - {source: logs, about: "{{ service.name }}", contains: [call to, failed], only_in: shop}
hurts: "{{ service.name }}"
repair: Remove dnsPolicy from Deployment {{ service.name }}.
in_own_app:
  wants: workload that is known to call another
