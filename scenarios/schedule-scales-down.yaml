version: 1
name: schedule-scales-down
family: controllers
description: A scheduled job keeps scaling a service down.
summary: The CronJob {{ name }} keeps {{ service.name }} scaled to zero.
draw:
  name: ["{{ fresh('job') }}"]
  service: "{{ app.services | selectattr('called') | rejectattr('role', 'eq', 'storefront') }}"
fault:
  object: CronJob/{{ name }}
  like: python-cronjob
  create:
    spec:
      schedule: "* * * * *"
      jobTemplate:
        spec:
          template:
            spec:
              containers:
                - name: main
                  args: [-m, shop.enforce, deployments, "{{ service.name }}", '{"spec": {"replicas": 0}}']
                  command: [python, -u]
  evidence:
    - {source: objects, about: "CronJob/{{ name }}"}
    - {source: logs, about: "{{ name }}", contains: ["{{ service.name }} is as declared"]}
    - {source: logs, contains: ["call to {{ service.name }} failed"], only_in: shop}
settle: [{action: patch, object: "Deployment/{{ service.name }}", patch: {spec: {replicas: "{{ service.replicas }}"}}}]
deadlines: {alert: 90, recovery: 20}
repair: Delete CronJob {{ name }}, and scale Deployment {{ service.name }} up again.
in_own_app:
  wants: Deployment that users' requests lead to
  draw:
    name: ["{{ fresh('job') }}"]
    service: "{{ app.services | selectattr('called') | selectattr('kind', 'eq', 'Deployment') }}"
