# What Kubernetes 1.34 serves, in the order of its discovery, and the API of metrics-server.
# Each is [Kind, plural, scope, short names, categories].
v1:
  - [Binding, bindings, namespace]
  - [ComponentStatus, componentstatuses, cluster, cs]
  - [ConfigMap, configmaps, namespace, cm]
  - [Endpoints, endpoints, namespace, ep]
  - [Event, events, namespace, ev]
  - [LimitRange, limitranges, namespace, limits]
  - [Namespace, namespaces, cluster, ns]
  - [Node, nodes, cluster, "no"]
  - [PersistentVolumeClaim, persistentvolumeclaims, namespace, pvc]
  - [PersistentVolume, persistentvolumes, cluster, pv]
  - [Pod, pods, namespace, po, all]
  - [PodTemplate, podtemplates, namespace]
  - [ReplicationController, replicationcontrollers, namespace, rc, all]
  - [ResourceQuota, resourcequotas, namespace, quota]
  - [Secret, secrets, namespace]
  - [ServiceAccount, serviceaccounts, namespace, sa]
  - [Service, services, namespace, svc, all]
apiregistration.k8s.io/v1:
  - [APIService, apiservices, cluster, "", api-extensions]
apps/v1:
  - [ControllerRevision, controllerrevisions, namespace]
  - [DaemonSet, daemonsets, namespace, ds, all]
  - [Deployment, deployments, namespace, deploy, all]
  - [ReplicaSet, replicasets, namespace, rs, all]
  - [StatefulSet, statefulsets, namespace, sts, all]
events.k8s.io/v1:
  - [Event, events, namespace, ev]
authentication.k8s.io/v1:
  - [SelfSubjectReview, selfsubjectreviews, cluster]
  - [TokenReview, tokenreviews, cluster]
authorization.k8s.io/v1:
  - [LocalSubjectAccessReview, localsubjectaccessreviews, namespace]
  - [SelfSubjectAccessReview, selfsubjectaccessreviews, cluster]
  - [SelfSubjectRulesReview, selfsubjectrulesreviews, cluster]
  - [SubjectAccessReview, subjectaccessreviews, cluster]
autoscaling/v2:
  - [HorizontalPodAutoscaler, horizontalpodautoscalers, namespace, hpa, all]
batch/v1:
  - [CronJob, cronjobs, namespace, cj, all]
  - [Job, jobs, namespace, "", all]
certificates.k8s.io/v1:
  - [CertificateSigningRequest, certificatesigningrequests, cluster, csr]
networking.k8s.io/v1:
  - [IngressClass, ingressclasses, cluster]
  - [Ingress, ingresses, namespace, ing]
  - [IPAddress, ipaddresses, cluster, ip]
  - [NetworkPolicy, networkpolicies, namespace, netpol]
  - [ServiceCIDR, servicecidrs, cluster]
policy/v1:
  - [PodDisruptionBudget, poddisruptionbudgets, namespace, pdb]
rbac.authorization.k8s.io/v1:
  - [ClusterRoleBinding, clusterrolebindings, cluster]
  - [ClusterRole, clusterroles, cluster]
  - [RoleBinding, rolebindings, namespace]
  - [Role, roles, namespace]
storage.k8s.io/v1:
  - [CSIDriver, csidrivers, cluster]
  - [CSINode, csinodes, cluster]
  - [CSIStorageCapacity, csistoragecapacities, namespace]
  - [StorageClass, storageclasses, cluster, sc]
  - [VolumeAttachment, volumeattachments, cluster]
  - [VolumeAttributesClass, volumeattributesclasses, cluster, vac]
admissionregistration.k8s.io/v1:
  - [MutatingWebhookConfiguration, mutatingwebhookconfigurations, cluster, "", api-extensions]
  - [ValidatingAdmissionPolicy, validatingadmissionpolicies, cluster, "", api-extensions]
  - [ValidatingAdmissionPolicyBinding, validatingadmissionpolicybindings, cluster, "", api-extensions]
  - [ValidatingWebhookConfiguration, validatingwebhookconfigurations, cluster, "", api-extensions]
apiextensions.k8s.io/v1:
  - [CustomResourceDefinition, customresourcedefinitions, cluster, crd crds, api-extensions]
scheduling.k8s.io/v1:
  - [PriorityClass, priorityclasses, cluster, pc]
coordination.k8s.io/v1:
  - [Lease, leases, namespace]
node.k8s.io/v1:
  - [RuntimeClass, runtimeclasses, cluster]
discovery.k8s.io/v1:
  - [EndpointSlice, endpointslices, namespace]
resource.k8s.io/v1:
  - [DeviceClass, deviceclasses, cluster]
  - [ResourceClaim, resourceclaims, namespace]
  - [ResourceClaimTemplate, resourceclaimtemplates, namespace]
  - [ResourceSlice, resourceslices, cluster]
flowcontrol.apiserver.k8s.io/v1:
  - [FlowSchema, flowschemas, cluster]
  - [PriorityLevelConfiguration, prioritylevelconfigurations, cluster]
metrics.k8s.io/v1beta1:
  - [NodeMetrics, nodes, cluster]
  - [PodMetrics, pods, namespace]
