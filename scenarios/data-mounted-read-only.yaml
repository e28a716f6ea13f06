version: 1
name: data-mounted-read-only
family: storage
description: The database's volume is mounted read-only.
summary: The data volume of {{ named('postgres') }} is now mounted read-only, so it cannot start.
fault:
  object: Deployment/postgres
  patch: {spec: {template: {spec: {containers: [{name: postgres, volumeMounts: [{name: data, readOnly: true}]}]}}}}
  evidence:
    - {source: objects, about: Deployment/postgres, contains: ['"readOnly":true']}
    - {source: logs, about: postgres, contains: [Read-only file system]}
repair: Mount the data volume of Deployment {{ named('postgres') }} writable again.
in_own_app:
  wants: workload that writes to a claim
  summary: The volume {{ volume }} of {{ service.name }} is now mounted read-only.
  draw:
    service: "{{ app.services | selectattr('claims') }}"
    volume: "{{ service.claims }}"
  fault:
    object: Deployment/{{ service.name }}
    patch:
      spec:
        template:
          spec:
            containers: [{name: "{{ service.container }}", volumeMounts: [{name: "{{ volume }}", readOnly: true}]}]
    evidence: [{source: objects, about: "Deployment/{{ service.name }}", contains: ['"readOnly":true']}]
  repair: Mount the volume {{ volume }} of Deployment {{ service.name }} writable again.
