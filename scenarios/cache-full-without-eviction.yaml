version: 1
name: cache-full-without-eviction
family: data
only_in: shop
description: The cache has too little memory, and may evict nothing.
summary: Valkey's memory is cut to {{ memory }} with eviction off, so it refuses every write.
draw:
  memory: [256kb, 512kb]
fault:
  object: ConfigMap/valkey-config
  patch:
    data:
      valkey.conf: >-
        {{ current('ConfigMap/valkey-config').data['valkey.conf'] | replace('32mb', memory) | replace('volatile-lru', 'noeviction') }}
  evidence:
    - {source: objects, about: ConfigMap/valkey-config, contains: [noeviction]}
    - {source: logs, about: cart, contains: [maxmemory]}
latent: true
triggers: [{object: Deployment/valkey, rollout: restart}]
settle: [{action: restart, deployment: valkey}]
deadlines: {recovery: 25}
repair: Raise maxmemory in ConfigMap {{ named('valkey-config') }}, and restart {{ named('valkey') }}.
