version: 1
name: init-container-hangs
family: rollout
description: An init container waits for a database that does not exist.
summary: "{{ service.name }} gets an init container that waits for {{ host }}, which nothing serves."
draw:
  service: "{{ app.services | selectattr('stores') }}"
  host: ["{{ fresh('postgres') }}"]
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          initContainers:
            - name: wait-for-database
              image: "{{ current('Deployment/postgres').spec.template.spec.containers[0].image }}"
              command: [bash, -c, "trap exit TERM; until pg_isready -U shop -h {{ host }}; do sleep 2; done"]
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ host }}"]}
    - {source: logs, about: "{{ service.name }}", contains: ["{{ host }}", no response]}
hurts: rollouts
repair: Remove the init container from Deployment {{ service.name }}.
in_own_app:
  draw:
    service: "{{ app.services }}"
    host: ["{{ fresh(service.name ~ '-db') }}"]
  fault:
    object: Deployment/{{ service.name }}
    patch:
      spec:
        template:
          spec:
            initContainers:
              - name: await-database
                image: "{{ app.toolbox }}"
                command: [bash, -c, "trap exit TERM; until : </dev/tcp/{{ host }}/5432; do sleep 2; done"]
                resources: {requests: {cpu: 5m, memory: 16Mi}, limits: {cpu: 100m, memory: 32Mi}}
    evidence:
      - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ host }}"]}
      - {source: logs, contains: ["/dev/tcp/{{ host }}"]}
