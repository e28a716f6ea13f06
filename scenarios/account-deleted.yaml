version: 1
name: account-deleted
family: identity
only_in: shop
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
