"""What can be known of an alert before it fires: which labels a runbook for it may count on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kubedrill.formats.documents import Json

# A runbook for any alert may use these.
LABELS = ("alertname", "namespace", "service", "deployment", "severity")
WORKLOADS = {
    "deployment": "Deployment",
    "statefulset": "StatefulSet",
    "daemonset": "DaemonSet",
    "job_name": "Job",
}

# kubedrill's RolloutStuck, and kube-prometheus's alerts.
_BY_LABELS = {
    "pod container": "KubePodCrashLooping CPUThrottlingHigh",
    "pod container reason": "KubeContainerWaiting",
    "pod": "KubePodNotReady",
    "deployment": "RolloutStuck KubeDeploymentGenerationMismatch KubeDeploymentReplicasMismatch "
    "KubeDeploymentRolloutStuck",
    "statefulset": "KubeStatefulSetGenerationMismatch KubeStatefulSetReplicasMismatch "
    "KubeStatefulSetUpdateNotRolledOut",
    "daemonset": "KubeDaemonSetMisScheduled KubeDaemonSetNotScheduled KubeDaemonSetRolloutStuck",
    "job_name": "KubeJobCompletion KubeJobFailed KubeJobNotCompleted",
    "horizontalpodautoscaler": "KubeHpaMaxedOut KubeHpaReplicasMismatch",
    "poddisruptionbudget": "KubePdbNotEnoughHealthyPods",
    "resourcequota resource": "KubeQuotaAlmostFull KubeQuotaExceeded KubeQuotaFullyUsed",
    "persistentvolumeclaim": "KubePersistentVolumeFillingUp KubePersistentVolumeInodesFillingUp",
    "persistentvolume phase": "KubePersistentVolumeErrors",
    "node": "KubeNodeEviction KubeNodeNotReady KubeNodePressure KubeNodeReadinessFlapping "
    "KubeletClientCertificateExpiration KubeletClientCertificateRenewalErrors KubeletPlegDurationHigh "
    "KubeletPodStartUpLatencyHigh KubeletServerCertificateExpiration KubeletServerCertificateRenewalErrors "
    "KubeNodeUnreachable KubeletTooManyPods KubeletDown",  # The last has none, so its node is looked up.
}
FORMER_NAMES = {"KubeJobNotCompleted": "KubeJobCompletion"}  # Runbooks keep them.
_GROUPING = re.compile(r"\bby\s*\(([^)]*)\)", re.IGNORECASE)
_OF_A_SCRAPE = ("pod", "container", "instance", "job")


@dataclass(frozen=True)
class KnownAlert:
    name: str
    labels: frozenset[str]
    url: str = ""

    @property
    def fills(self) -> set[str]:
        """Its labels, and what the drill looks up from them."""
        leads_to_pod = self.labels & {"pod", *WORKLOADS}
        return {*self.labels, *(("pod", "container", "node") if leads_to_pod else ())}


STANDARD = {
    name: KnownAlert(name, frozenset(labels.split()))
    for labels, names in _BY_LABELS.items()
    for name in names.split()
}


def known_alerts(own_rules: Iterable[Json] = ()) -> list[KnownAlert]:
    return [*STANDARD.values(), *(_of_rule(rule) for rule in own_rules if "alert" in rule)]


def _of_rule(rule: Json) -> KnownAlert:
    """A guess from its text. A label that turns out to be absent fails the step that needs it."""
    annotations, grouped = rule.get("annotations", {}), _GROUPING.findall(rule["expr"])
    labels = {*rule.get("labels", {}), *re.findall(r"\$labels\.(\w+)", str(annotations))}
    labels.update(re.findall(r"\w+", " ".join(grouped)) or _OF_A_SCRAPE)
    return KnownAlert(rule["alert"], frozenset(labels), annotations.get("runbook_url", ""))
