version: 1
name: gateway-body-limit
family: network
only_in: shop
description: The gateway refuses request bodies of an ordinary size.
summary: The gateway's body limit has lost its unit, so it refuses bodies over {{ size }} bytes.
draw:
  size: [8, 16]
fault:
  object: ConfigMap/gateway-config
  patch:
    data:
      nginx.conf: "{{ current('ConfigMap/gateway-config').data['nginx.conf'] | replace('size 64k', 'size ' ~ size) }}"
  evidence:
    - {source: objects, about: ConfigMap/gateway-config, contains: ["client_max_body_size {{ size }};"]}
    - {source: logs, about: gateway, contains: [too large body]}
latent: true
triggers: [{object: Deployment/gateway, rollout: restart}]
settle: [{action: restart, deployment: gateway}]
deadlines: {recovery: 25}
repair: Raise client_max_body_size in ConfigMap {{ named('gateway-config') }}, and restart {{ named('gateway') }}.
