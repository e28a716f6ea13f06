# Objects of the kinds and in the states that the shop seldom has, so that each printer meets the API server's.
# IMAGE has a shell.
apiVersion: v1
kind: Pod
metadata: {name: finished, labels: {app: odd, rank: "3"}}
spec:
  restartPolicy: Never
  containers: [{name: main, image: IMAGE, command: [bash, -c, 'printf "one\ttwo\r\n\n\"three\" é\n{\"message\": 4, \"n\": [5]}\n"']}]
---
apiVersion: v1
kind: Pod
metadata: {name: half-failed, labels: {app: odd, rank: "12"}}
spec:
  restartPolicy: Never
  containers:
    - {name: a, image: IMAGE, command: ["true"]}
    - {name: b, image: IMAGE, command: [bash, -c, exit 3]}
---
apiVersion: v1
kind: Pod
metadata: {name: restarted, labels: {app: odd}}
spec:
  terminationGracePeriodSeconds: 0
  volumes: [{name: kept, emptyDir: {}}]
  readinessGates: [{conditionType: example.com/admitted}]
  initContainers: [{name: sidecar, image: IMAGE, restartPolicy: Always, command: [sleep, "3600"]}]
  containers:
    - name: main
      image: IMAGE
      command: [bash, -c, 'if mkdir /kept/once 2>/dev/null; then echo first life; exit 1; fi; echo second life; sleep 3600']
      volumeMounts: [{name: kept, mountPath: /kept}]
---
apiVersion: v1
kind: Pod
metadata: {name: initializing}
spec:
  terminationGracePeriodSeconds: 0
  initContainers:
    - {name: first, image: IMAGE, command: [echo, done]}
    - {name: second, image: IMAGE, command: [sleep, "3600"]}
  containers: [{name: main, image: IMAGE}]
---
apiVersion: v1
kind: Pod
metadata: {name: never-initialized}
spec:
  restartPolicy: Never
  initContainers: [{name: first, image: IMAGE, command: ["false"]}]
  containers: [{name: main, image: IMAGE}]
---
apiVersion: v1
kind: Pod
metadata: {name: gated}
spec: {schedulingGates: [{name: example.com/later}], containers: [{name: main, image: IMAGE}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: nowhere}
spec:
  selector: {matchLabels: {app: nowhere}, matchExpressions: [{key: a, operator: NotIn, values: [z, b]}, {key: c, operator: DoesNotExist}]}
  template:
    metadata: {labels: {app: nowhere}}
    spec: {nodeSelector: {disk: none}, containers: [{name: a, image: IMAGE}, {name: b, image: IMAGE}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: unplaced}
spec:
  selector: {matchLabels: {app: unplaced}}
  template:
    metadata: {labels: {app: unplaced}}
    spec: {nodeSelector: {disk: none}, containers: [{name: main, image: IMAGE}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old}
spec:
  replicas: 0
  template: {metadata: {labels: {app: old}}, spec: {containers: [{name: main, image: IMAGE}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: suspended}
spec: {suspend: true, parallelism: 2, template: {spec: {restartPolicy: Never, containers: [{name: main, image: IMAGE}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: done}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: IMAGE, command: ["true"]}]}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: yearly}
spec:
  schedule: 0 0 1 1 *
  suspend: true
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: IMAGE}]}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: two}
spec:
  scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: old}
  maxReplicas: 4
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: "30"}}}
    - {type: Pods, pods: {metric: {name: rate}, target: {type: AverageValue, averageValue: 1k}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: half}
spec: {maxUnavailable: 50%, selector: {matchLabels: {app: unplaced}}}
---
apiVersion: v1
kind: Service
metadata: {name: balanced}
spec: {type: LoadBalancer, selector: {app: odd}, publishNotReadyAddresses: true, ports: [{name: a, port: 80}, {name: b, port: 53, protocol: UDP}, {name: c, port: 81}, {name: d, port: 82}]}
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None, selector: {app: odd}}
---
apiVersion: v1
kind: Service
metadata: {name: elsewhere}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: many}
spec:
  ingressClassName: edge
  tls: [{hosts: [a.example.com]}]
  rules: [{host: a.example.com}, {host: b.example.com}, {host: c.example.com}, {host: d.example.com}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: some}
spec: {podSelector: {matchExpressions: [{key: app, operator: In, values: [y2, x1]}, {key: tier, operator: Exists}]}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: unbound}
spec: {storageClassName: none, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: counts}
spec: {hard: {pods: "50", count/jobs.batch: "9"}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: claims}
spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 9Gi}}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: mixed}
data: {text: "<b>é</b>"}
binaryData: {bytes: AAEC}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: User, name: ann}, {kind: User, name: bo}, {kind: Group, name: ops}, {kind: ServiceAccount, name: default}]
