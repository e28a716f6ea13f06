version: 1
name: cured-by-restart
family: test
summary: The quota is blamed, but the restart that should only settle the undo is the whole cure.
fault:
  object: ResourceQuota/compute
  patch: {spec: {hard: {pods: "31"}}}
  evidence: [{source: objects, about: ResourceQuota/compute}]
triggers:
  - object: Deployment/payment
    patch:
      spec:
        template:
          spec:
            containers:
              - name: payment
                command: [bash, -c, '[ -n "$RESTARTED" ] && exec python -m shop.payment']
                env:
                  - name: RESTARTED
                    valueFrom: {fieldRef: {fieldPath: "metadata.annotations['kubectl.kubernetes.io/restartedAt']"}}
settle: [{action: restart, deployment: payment}]
repair: Restart it.
