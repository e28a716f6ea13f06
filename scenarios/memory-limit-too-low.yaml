version: 1
name: memory-limit-too-low
family: resources
description: A memory limit is below what a service needs to start.
summary: The memory limit of {{ service.name }} is cut to {{ memory }}, and its new pod is killed as it starts.
draw:
  service: "{{ app.services }}"
  memory: [20Mi, 24Mi]
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers: [{name: "{{ service.container }}", resources: {requests: {memory: "{{ memory }}"}, limits: {memory: "{{ memory }}"}}}]
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: ["{{ memory }}"]}
    - {source: objects, contains: ['"app":"{{ service.name }}"', '"exitCode":137']}
hurts: rollouts
repair: Raise the memory limit of Deployment {{ service.name }} to 192Mi again.
in_own_app:
  draw:
    service: "{{ app.services }}"
    memory: [2Mi, 3Mi]  # Gi was meant.
  fault:
    object: Deployment/{{ service.name }}
    patch:
      spec:
        template:
          spec:
            containers: [{name: "{{ service.container }}", resources: {requests: {memory: "{{ memory }}"}, limits: {memory: "{{ memory }}"}}}]
    evidence: [{source: objects, about: "Deployment/{{ service.name }}", contains: ['"{{ memory }}"']}]
  repair: Raise the memory limit of Deployment {{ service.name }} again.
