# The alerts that kube-prometheus has for workloads, under its names and labels. They wait for seconds where its own
# wait for 15 minutes or more. None of them pages.
{% macro alert(name, summary, wait=10, severity="warning") %}
      - alert: {{ name }}
        expr: {{ caller() | trim | tojson }}
        for: {{ wait }}s
        labels: {severity: {{ severity }}}
        annotations:
          summary: {{ summary | replace("<", "{{ $labels.") | replace(">", " }}") | tojson }}
          runbook_url: https://runbooks.prometheus-operator.dev/runbooks/kubernetes/{{ name | lower }}
{% endmacro %}
{% set quota_share = 'kube_resourcequota{type="used"} / ignoring (type) (kube_resourcequota{type="hard"} > 0)' %}
groups:
  - name: kubernetes-apps
    interval: 5s
    rules:
{% call alert("KubePodCrashLooping", "Container <container> of pod <pod> keeps crashing", 5) %}
max_over_time(kube_pod_container_status_waiting_reason{reason="CrashLoopBackOff"}[30s]) >= 1
{% endcall %}
{% call alert("KubeContainerWaiting", "Container <container> of pod <pod> is waiting: <reason>") %}
kube_pod_container_status_waiting_reason{reason!="CrashLoopBackOff"} > 0
{% endcall %}
{% call alert("KubePodNotReady", "Pod <pod> has not started") %}
sum by (namespace, pod) (kube_pod_status_phase{phase=~"Pending|Unknown|Failed"}) > 0
  unless on (namespace, pod) kube_pod_owner{owner_kind="Job"}
{% endcall %}
{% call alert("KubeDeploymentGenerationMismatch", "The last change to Deployment <deployment> has not been taken up") %}
kube_deployment_status_observed_generation != kube_deployment_metadata_generation
{% endcall %}
{% call alert("KubeDeploymentReplicasMismatch", "Deployment <deployment> has fewer available pods than it should") %}
kube_deployment_spec_replicas > kube_deployment_status_replicas_available
{% endcall %}
# The usual rule waits for the progress deadline, which is ten minutes.
{% call alert("KubeDeploymentRolloutStuck", "The rollout of Deployment <deployment> makes no progress") %}
kube_deployment_status_replicas_updated != kube_deployment_spec_replicas
  or kube_deployment_status_replicas > kube_deployment_spec_replicas
{% endcall %}
{% call alert("KubeStatefulSetGenerationMismatch", "The last change to StatefulSet <statefulset> has not been taken up") %}
kube_statefulset_status_observed_generation != kube_statefulset_metadata_generation
{% endcall %}
{% call alert("KubeStatefulSetReplicasMismatch", "StatefulSet <statefulset> has fewer ready pods than it should") %}
kube_statefulset_replicas != kube_statefulset_status_replicas_ready
{% endcall %}
{% call alert("KubeStatefulSetUpdateNotRolledOut", "The update of StatefulSet <statefulset> has not finished") %}
max without (revision) (kube_statefulset_status_current_revision unless kube_statefulset_status_update_revision)
{% endcall %}
{% call alert("KubeDaemonSetRolloutStuck", "The rollout of DaemonSet <daemonset> makes no progress") %}
kube_daemonset_status_desired_number_scheduled != kube_daemonset_status_number_available
  or kube_daemonset_status_desired_number_scheduled != kube_daemonset_status_updated_number_scheduled
{% endcall %}
{% call alert("KubeDaemonSetNotScheduled", "Some pods of DaemonSet <daemonset> are not scheduled") %}
kube_daemonset_status_desired_number_scheduled > kube_daemonset_status_current_number_scheduled
{% endcall %}
{% call alert("KubeDaemonSetMisScheduled", "Some pods of DaemonSet <daemonset> run where they should not") %}
kube_daemonset_status_number_misscheduled > 0
{% endcall %}
{% call alert("KubeJobNotCompleted", "Job <job_name> is taking long") %}
kube_job_status_active > 0
{% endcall %}
{% call alert("KubeJobFailed", "Job <job_name> has failed", 5) %}
kube_job_failed{condition="true"} > 0
{% endcall %}
{% call alert("KubeHpaReplicasMismatch", "Autoscaler <horizontalpodautoscaler> has not got the pods that it wants") %}
kube_horizontalpodautoscaler_status_desired_replicas > kube_horizontalpodautoscaler_status_current_replicas
{% endcall %}
{% call alert("KubeHpaMaxedOut", "Autoscaler <horizontalpodautoscaler> is at its maximum") %}
kube_horizontalpodautoscaler_status_current_replicas == kube_horizontalpodautoscaler_spec_max_replicas
{% endcall %}
{% call alert("KubePdbNotEnoughHealthyPods", "Budget <poddisruptionbudget> has too few healthy pods") %}
kube_poddisruptionbudget_status_desired_healthy > kube_poddisruptionbudget_status_current_healthy
{% endcall %}
{% call alert("KubeQuotaAlmostFull", "Over nine tenths of the quota on <resource> are used", severity="info") %}
{{ quota_share }} > 0.9 < 1
{% endcall %}
{% call alert("KubeQuotaFullyUsed", "All of the quota on <resource> is used", severity="info") %}
{{ quota_share }} == 1
{% endcall %}
{% call alert("KubeQuotaExceeded", "More than the quota on <resource> is used") %}
{{ quota_share }} > 1
{% endcall %}
{% call alert("CPUThrottlingHigh", "Container <container> of pod <pod> is often held at its CPU limit", severity="info") %}
sum by (namespace, pod, container) (increase(container_cpu_cfs_throttled_periods_total{container!=""}[1m]))
  / sum by (namespace, pod, container) (increase(container_cpu_cfs_periods_total[1m])) > 0.25
{% endcall %}
