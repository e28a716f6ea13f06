version: 1
name: cache-full-without-eviction
family: data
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
in_own_app:
  wants: called Redis or Valkey whose settings are in a ConfigMap or its arguments
  summary: "The memory of {{ store.name }} is cut to {{ memory }} with eviction off, so it refuses every write."
  draw:
    store: "{{ app.stores | selectattr('engine', 'eq', 'redis') }}"
    memory: [128kb, 256kb]
    edit: ["{{ reconfigured(store, {'maxmemory': memory, 'maxmemory-policy': 'noeviction'}) }}"]
  fault:
    object: "{{ edit.object }}"
    patch: "{{ edit.patch }}"
    evidence:
      - {source: objects, about: "{{ edit.object }}", contains: [noeviction]}
  triggers: [{object: "Deployment/{{ store.name }}", rollout: restart, when: "{{ edit.object.startswith('ConfigMap') }}"}]
  settle: [{action: restart, deployment: "{{ store.name }}"}]
  repair: Raise maxmemory in {{ edit.object }}, and restart {{ store.name }}.
