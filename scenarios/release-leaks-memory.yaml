version: 1
name: release-leaks-memory
family: resources
only_in: shop
description: A release keeps what it should let go, until it is killed.
summary: A release of {{ service.name }} keeps a picture for each page that it serves, and is killed again and again.
draw:
  service: ["{{ app.service.catalog }}"]
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers: [{name: "{{ service.container }}", image: "{{ service.flawed.thumbnails }}"}]
  evidence:
    - {source: objects, about: Deployment/catalog, contains: ["{{ service.flawed.thumbnails }}"]}
    - {source: objects, contains: ['"app":"{{ service.name }}"', '"exitCode":137']}
    - {source: logs, about: catalog, contains: [picture cache holds]}
repair: Roll Deployment {{ service.name }} back to {{ service.image }}.
