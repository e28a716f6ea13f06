version: 1
name: token-not-mounted
family: identity
only_in: shop
description: A ServiceAccount stops giving pods the token that they need.
summary: The account of {{ named('checkout') }} no longer mounts its token, so its next release crashes.
fault:
  object: ServiceAccount/checkout
  patch: {automountServiceAccountToken: false}
  evidence:
    - {source: objects, about: ServiceAccount/checkout, contains: ['"automountServiceAccountToken":false']}
    - {source: logs, about: checkout, contains: [FileNotFoundError, serviceaccount]}
hurts: rollouts
latent: true
triggers: [{object: Deployment/checkout, rollout: release}]
settle: [{action: restart, deployment: checkout}]
deadlines: {recovery: 20}
repair: Mount the token of ServiceAccount {{ named('checkout') }} again, and restart the Deployment of that name.
