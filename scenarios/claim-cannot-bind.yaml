version: 1
name: claim-cannot-bind
family: storage
description: A claim names a storage class that does not exist.
summary: The claim {{ name }} asks for the class {{ class }}, which does not exist, so {{ service.name }} cannot start with it.
draw:
  service: "{{ app.services }}"
  name: ["{{ fresh(service.role ~ '-data') }}"]
  class: [fast-ssd, standard-rwx, premium-v2]
setup:
  - {object: "PersistentVolumeClaim/{{ name }}", create: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
fault:
  object: PersistentVolumeClaim/{{ name }}
  patch: {spec: {storageClassName: "{{ class }}"}}
  evidence:
    - {source: objects, about: "PersistentVolumeClaim/{{ name }}", contains: ["{{ class }}"]}
    - {source: events, contains: [FailedScheduling, unbound immediate PersistentVolumeClaims]}
latent: true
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
repair: Replace PersistentVolumeClaim {{ name }} with one of the default class.
