version: 1
name: broken-rollout
family: rollout
description: A release names an image tag that does not exist.
summary: A release of {{ service.name }} names an image tag that was never published.
draw:
  service: "{{ app.services }}"
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers: [{name: "{{ service.container }}", image: "{{ service.unpublished_image }}"}]
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ service.unpublished_image }}"]}
    - {source: events, contains: ["{{ service.unpublished_image }}", not found]}
hurts: rollouts
repair: Roll Deployment {{ service.name }} back to {{ service.image }}, or name a tag that exists.
