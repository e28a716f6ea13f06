# Changes that are harmless in an application of which only the objects are known. As in shop/decoys.yaml.

rollouts:
  - draw: {service: "{{ app.services | selectattr('scalable') }}"}
    change: {object: "Deployment/{{ service.name }}", patch: {spec: {replicas: "{{ service.replicas + 1 }}"}}}
  - draw: {service: "{{ app.services | selectattr('scalable') | selectattr('drains') }}"}
    change: {object: "Deployment/{{ service.name }}", rollout: restart}

ordinary:
  - draw:
      service: "{{ app.services | selectattr('kind', 'eq', 'Deployment') }}"
      spec: [{revisionHistoryLimit: 3}, {progressDeadlineSeconds: 240}]
    change: {object: "Deployment/{{ service.name }}", patch: {spec: "{{ spec }}"}}
  - draw: {call: "{{ app.routes | selectattr('service_port.name', 'defined') }}", port: [16060, 19090]}
    change:
      object: Service/{{ call.callee }}
      patch: {spec: {ports: [{name: diagnostics, port: "{{ port }}", targetPort: "{{ port }}"}]}}
  - draw: {call: "{{ app.routes | selectattr('policy') }}", newcomer: ["{{ fresh('job') }}"]}
    change:
      object: NetworkPolicy/{{ call.policy }}
      patch:
        spec:
          ingress: >-
            {{ current('NetworkPolicy/' ~ call.policy).spec.ingress
            + [{'from': [{'podSelector': {'matchLabels': {'app': newcomer} } }]}] }}
  - draw: {name: "{{ app.names.ConfigMap }}", centre: &centres ["1200", "4410", "7305"]}
    change: {object: "ConfigMap/{{ name }}", patch: &labelled {metadata: {labels: {cost-centre: "c{{ centre }}"}}}}
  - draw: {name: "{{ app.names.Secret }}", centre: *centres}
    change: {object: "Secret/{{ name }}", patch: *labelled}
  - draw: {name: "{{ app.names.Service }}", centre: *centres}
    change: {object: "Service/{{ name }}", patch: *labelled}
  - draw: {name: "{{ app.names.StatefulSet }}", centre: *centres}
    change: {object: "StatefulSet/{{ name }}", patch: *labelled}
  - draw: {name: "{{ app.names.PersistentVolumeClaim }}", centre: *centres}
    change: {object: "PersistentVolumeClaim/{{ name }}", patch: *labelled}
  - draw: {pods: ["200", "250"]}
    change: {object: ResourceQuota/compute, patch: {spec: {hard: {count/pods: "{{ pods }}"}}}}
  - draw: {mode: [warn, audit]}
    change:
      object: Namespace/{{ app.namespace }}
      patch: {metadata: {labels: {"pod-security.kubernetes.io/{{ mode }}": restricted}}}

lookalikes:
  - draw:
      name: ["{{ fresh('container-defaults') }}"]
      limits:
        - [{type: PersistentVolumeClaim, min: {storage: 1Ki}}, {type: PersistentVolumeClaim, min: {storage: 1Mi}}]
        - [{type: PersistentVolumeClaim, max: {storage: 500Ti}}, {type: PersistentVolumeClaim, max: {storage: 20Ti}}]
    setup: [{object: "LimitRange/{{ name }}", create: {spec: {limits: ["{{ limits[0] }}"]}}}]
    change: {object: "LimitRange/{{ name }}", patch: {spec: {limits: ["{{ limits[1] }}"]}}}
