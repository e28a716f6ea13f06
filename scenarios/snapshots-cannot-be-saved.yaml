version: 1
name: snapshots-cannot-be-saved
family: storage
description: The cache is told to save where it cannot write, and then refuses writes.
summary: Valkey is told to save snapshots in {{ folder }}, which it cannot write to, and so it stops taking writes.
draw:
  folder: [/etc/valkey, /etc]
fault:
  object: ConfigMap/valkey-config
  patch:
    data:
      valkey.conf: >-
        {{ current('ConfigMap/valkey-config').data['valkey.conf'] | replace('save ""', 'save 1 1\ndir ' ~ folder) }}
  evidence:
    - {source: objects, about: ConfigMap/valkey-config, contains: [save 1 1]}
    - {source: logs, about: cart, contains: [MISCONF]}
latent: true
triggers: [{object: Deployment/valkey, rollout: restart}]
settle: [{action: restart, deployment: valkey}]
deadlines: {recovery: 25}
repair: Turn snapshots off again in ConfigMap {{ named('valkey-config') }}, and restart {{ named('valkey') }}.
in_own_app:
  wants: called Redis or Valkey whose settings are in a ConfigMap or its arguments
  summary: "{{ store.name }} is told to save snapshots in {{ folder }}, which it cannot write to, and so it stops taking writes."
  draw:
    store: "{{ app.stores | selectattr('engine', 'eq', 'redis') }}"
    folder: [/etc, /usr]
    edit: ["{{ reconfigured(store, {'save': '1 1', 'dir': folder}) }}"]
  fault:
    object: "{{ edit.object }}"
    patch: "{{ edit.patch }}"
    evidence:
      - {source: objects, about: "{{ edit.object }}", contains: ["{{ folder }}"]}
  triggers: [{object: "Deployment/{{ store.name }}", rollout: restart, when: "{{ edit.object.startswith('ConfigMap') }}"}]
  settle: [{action: restart, deployment: "{{ store.name }}"}]
  repair: Remove the settings save and dir from {{ edit.object }}, and restart {{ store.name }}.
