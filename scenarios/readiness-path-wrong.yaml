version: 1
name: readiness-path-wrong
family: rollout
description: A readiness probe asks for a page that is not there.
summary: The readiness probe of {{ service.name }} now asks for {{ path }}, so its new pod is never ready.
draw:
  service: "{{ app.services | selectattr('probed') }}"
  path: "{{ ['/ready', '/health', '/readiness'] | reject('eq', service.probed) }}"
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers: [{name: "{{ service.container }}", readinessProbe: {httpGet: {path: "{{ path }}"}}}]
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: ['"{{ path }}"']}
    - {source: events, contains: [Readiness probe failed, "404"]}
hurts: rollouts
repair: Point the readiness probe of Deployment {{ service.name }} at {{ service.probed }} again.
in_own_app:
  wants: workload with an HTTP readiness probe
