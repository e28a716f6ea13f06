"""The name of a Kubernetes object, as truths and answers spell it, and the kinds that kubedrill knows."""

from dataclasses import dataclass
from typing import NamedTuple

from kubedrill.formats.documents import Json

CLUSTER = "cluster"
_ADMISSION = "admissionregistration.k8s.io/v1"


class Kind(NamedTuple):
    api_version: str
    plural: str
    short: str = ""
    namespaced: bool = True


KINDS = {
    "ConfigMap": Kind("v1", "configmaps", "cm"),
    "CronJob": Kind("batch/v1", "cronjobs", "cj"),
    "DaemonSet": Kind("apps/v1", "daemonsets", "ds"),
    "Deployment": Kind("apps/v1", "deployments", "deploy"),
    "EndpointSlice": Kind("discovery.k8s.io/v1", "endpointslices"),
    "Event": Kind("v1", "events", "ev"),
    "HorizontalPodAutoscaler": Kind("autoscaling/v2", "horizontalpodautoscalers", "hpa"),
    "Job": Kind("batch/v1", "jobs"),
    "LimitRange": Kind("v1", "limitranges", "limits"),
    "NetworkPolicy": Kind("networking.k8s.io/v1", "networkpolicies", "netpol"),
    "PersistentVolumeClaim": Kind("v1", "persistentvolumeclaims", "pvc"),
    "Pod": Kind("v1", "pods", "po"),
    "PodDisruptionBudget": Kind("policy/v1", "poddisruptionbudgets", "pdb"),
    "ReplicaSet": Kind("apps/v1", "replicasets", "rs"),
    "ResourceQuota": Kind("v1", "resourcequotas", "quota"),
    "Role": Kind("rbac.authorization.k8s.io/v1", "roles"),
    "RoleBinding": Kind("rbac.authorization.k8s.io/v1", "rolebindings"),
    "Secret": Kind("v1", "secrets"),
    "Service": Kind("v1", "services", "svc"),
    "ServiceAccount": Kind("v1", "serviceaccounts", "sa"),
    "StatefulSet": Kind("apps/v1", "statefulsets", "sts"),
    "ClusterRole": Kind("rbac.authorization.k8s.io/v1", "clusterroles", namespaced=False),
    "ClusterRoleBinding": Kind("rbac.authorization.k8s.io/v1", "clusterrolebindings", namespaced=False),
    "CustomResourceDefinition": Kind("apiextensions.k8s.io/v1", "customresourcedefinitions", "crd", False),
    "MutatingWebhookConfiguration": Kind(_ADMISSION, "mutatingwebhookconfigurations", namespaced=False),
    "Namespace": Kind("v1", "namespaces", "ns", False),
    "Node": Kind("v1", "nodes", "no", False),
    "PersistentVolume": Kind("v1", "persistentvolumes", "pv", False),
    "PriorityClass": Kind("scheduling.k8s.io/v1", "priorityclasses", "pc", False),
    "StorageClass": Kind("storage.k8s.io/v1", "storageclasses", "sc", False),
    "ValidatingAdmissionPolicy": Kind(_ADMISSION, "validatingadmissionpolicies", namespaced=False),
    "ValidatingAdmissionPolicyBinding": Kind(
        _ADMISSION, "validatingadmissionpolicybindings", namespaced=False
    ),
    "ValidatingWebhookConfiguration": Kind(_ADMISSION, "validatingwebhookconfigurations", namespaced=False),
    "Incident": Kind("kubedrill.dev/v1", "incidents", namespaced=False),
    "Trial": Kind("kubedrill.dev/v1", "trials", namespaced=False),
}
_SPELLINGS = {
    spelling: name
    for name, kind in KINDS.items()
    for spelling in (name.lower(), kind.plural, kind.short)
    if spelling
}


def canonical_kind(spelling: str) -> str:
    """`deploy`, `deployments` and `DEPLOYMENT` are all Deployment. An unknown kind is lower-cased."""
    folded = spelling.strip().lower()
    return _SPELLINGS.get(folded, folded)


@dataclass(frozen=True, order=True)
class Entity:
    namespace: str
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.kind}/{self.name}"

    @classmethod
    def parse(cls, text: str) -> "Entity | None":
        parts = [part.strip() for part in text.lower().split("/")]
        if len(parts) != 3 or not all(parts):
            return None
        return cls(parts[0], canonical_kind(parts[1]), parts[2])

    @classmethod
    def of(cls, manifest: Json) -> "Entity":
        metadata = manifest["metadata"]
        return cls(metadata.get("namespace") or CLUSTER, manifest["kind"], metadata["name"])
