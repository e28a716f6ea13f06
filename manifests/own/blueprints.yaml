# What an edit can start from with `like`. As in shop/blueprints.yaml, but they know of no data store.
python-job:
  spec:
    backoffLimit: 3
    template: &pod
      spec:
        restartPolicy: OnFailure
        serviceAccountName: {{ account }}
        enableServiceLinks: false
        terminationGracePeriodSeconds: 1
        containers:
          - name: main
            image: {{ image("shop/toolbox") }}
            command: [python, -uc]
            resources: {requests: {cpu: 5m, memory: 16Mi}, limits: {cpu: 500m, memory: 96Mi}}
python-cronjob:
  spec: {concurrencyPolicy: Forbid, jobTemplate: {spec: {template: *pod}}}
