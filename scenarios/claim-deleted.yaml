version: 1
name: claim-deleted
family: storage
description: A claim is cleaned up just before its first use.
summary: The claim {{ name }} is deleted as unused, just before a release of {{ service.name }} mounts it.
draw:
  service: "{{ app.services }}"
  name: ["{{ fresh(service.role ~ '-data') }}"]
setup:
  - {object: "PersistentVolumeClaim/{{ name }}", create: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
fault:
  object: PersistentVolumeClaim/{{ name }}
  delete: true
  evidence:
    - {source: objects, about: "PersistentVolumeClaim/{{ name }}"}
    - {source: events, contains: [FailedScheduling, '"{{ name }}" not found']}
hurts: rollouts
triggers:
  - object: Deployment/{{ service.name }}
    patch:
      spec:
        template:
          spec:
            containers: [{name: "{{ service.container }}", volumeMounts: [{name: files, mountPath: /files}]}]
            volumes: [{name: files, persistentVolumeClaim: {claimName: "{{ name }}"}}]
deadlines: {recovery: 45}
repair: Create PersistentVolumeClaim {{ name }} again.
