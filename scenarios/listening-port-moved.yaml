version: 1
name: listening-port-moved
family: rollout
only_in: shop
description: A service moves to another port, and takes only its probes along.
summary: "{{ service.name }} now listens on {{ port }}. Its pods are ready, but traffic still goes to 8080."
draw:
  service: "{{ app.services | selectattr('called') | rejectattr('role', 'eq', 'storefront') }}"
  port: [8000, 8081, 3000]
fault:
  object: Deployment/{{ service.name }}
  patch:
    spec:
      template:
        spec:
          containers:
            - name: "{{ service.container }}"
              env: [{name: PORT, value: "{{ port | string }}"}]
              ports: [{name: http, containerPort: "{{ port }}"}]
  evidence:
    - {source: objects, about: "Deployment/{{ service.name }}", contains: ['"containerPort":{{ port }}']}
    - {source: logs, about: "{{ service.name }}", contains: ["listening on port {{ port }}"]}
    - {source: logs, contains: ["call to {{ service.name }} failed"]}
hurts: "{{ service.name }}"
repair: Have Deployment {{ service.name }} listen on 8080 again.
