version: 1
name: account-deleted
family: identity
description: A ServiceAccount that pods still use is deleted.
summary: The ServiceAccount of {{ named('checkout') }} is deleted, so its token no longer reads the tax rates.
fault:
  object: ServiceAccount/checkout
  delete: true
  evidence:
    - {source: objects, about: ServiceAccount/checkout}
    - {source: logs, about: checkout, contains: [call to kubernetes failed, "401"]}
hurts: checkout
settle: [{action: restart, deployment: checkout}]
deadlines: {recovery: 20}
repair: Create ServiceAccount {{ named('checkout') }} again, and restart the Deployment of that name.
in_own_app:
  wants: workload whose account is bound to no Role
  summary: The ServiceAccount {{ account }} is deleted, so the next release of {{ service.name }} is refused.
  draw:
    service: "{{ app.services | rejectattr('uses_api') }}"
    account: ["{{ service.account or fresh(service.name) }}"]
  setup:
    - {object: "ServiceAccount/{{ account }}", create: {}, when: "{{ not service.account }}"}
    - object: Deployment/{{ service.name }}
      patch: {spec: {template: {spec: {serviceAccountName: "{{ account }}"}}}}
  fault:
    object: ServiceAccount/{{ account }}
    delete: true
    evidence: [{source: events, contains: ['serviceaccount "{{ account }}" not found']}]
  hurts: rollouts
  latent: true
  triggers: [{object: "Deployment/{{ service.name }}", rollout: release}]
  settle: [{action: retry-pods, deployment: "{{ service.name }}"}]
  repair: Create ServiceAccount {{ account }} again.
