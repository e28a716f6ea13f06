"""The name of a Kubernetes object, as truths and answers spell it, and the kinds that kubedrill knows."""

from dataclasses import dataclass
from typing import NamedTuple

from kubedrill.formats.documents import Json

CLUSTER = "cluster"
GROUP = "kubedrill.dev"  # Of our own resources.
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
NAME_LABELS = ("app", "app.kubernetes.io/name")
POLICY_BINDING = "ValidatingAdmissionPolicyBinding"
_ADMISSION = "admissionregistration.k8s.io/v1"


class ApiKind(NamedTuple):
    api_version: str
    plural: str
    short: str = ""
    namespaced: bool = True


KINDS = {
    "ConfigMap": ApiKind("v1", "configmaps", "cm"),
    "CronJob": ApiKind("batch/v1", "cronjobs", "cj"),
    "DaemonSet": ApiKind("apps/v1", "daemonsets", "ds"),
    "Deployment": ApiKind("apps/v1", "deployments", "deploy"),
    "EndpointSlice": ApiKind("discovery.k8s.io/v1", "endpointslices"),
    "Event": ApiKind("v1", "events", "ev"),
    "HorizontalPodAutoscaler": ApiKind("autoscaling/v2", "horizontalpodautoscalers", "hpa"),
    "Ingress": ApiKind("networking.k8s.io/v1", "ingresses", "ing"),
    "Job": ApiKind("batch/v1", "jobs"),
    "LimitRange": ApiKind("v1", "limitranges", "limits"),
    "NetworkPolicy": ApiKind("networking.k8s.io/v1", "networkpolicies", "netpol"),
    "PersistentVolumeClaim": ApiKind("v1", "persistentvolumeclaims", "pvc"),
    "Pod": ApiKind("v1", "pods", "po"),
    "PodDisruptionBudget": ApiKind("policy/v1", "poddisruptionbudgets", "pdb"),
    "ReplicaSet": ApiKind("apps/v1", "replicasets", "rs"),
    "ReplicationController": ApiKind("v1", "replicationcontrollers", "rc"),
    "ResourceQuota": ApiKind("v1", "resourcequotas", "quota"),
    "Role": ApiKind("rbac.authorization.k8s.io/v1", "roles"),
    "RoleBinding": ApiKind("rbac.authorization.k8s.io/v1", "rolebindings"),
    "Secret": ApiKind("v1", "secrets"),
    "Service": ApiKind("v1", "services", "svc"),
    "ServiceAccount": ApiKind("v1", "serviceaccounts", "sa"),
    "StatefulSet": ApiKind("apps/v1", "statefulsets", "sts"),
    "ClusterRole": ApiKind("rbac.authorization.k8s.io/v1", "clusterroles", namespaced=False),
    "ClusterRoleBinding": ApiKind("rbac.authorization.k8s.io/v1", "clusterrolebindings", namespaced=False),
    "CustomResourceDefinition": ApiKind("apiextensions.k8s.io/v1", "customresourcedefinitions", "crd", False),
    "MutatingWebhookConfiguration": ApiKind(_ADMISSION, "mutatingwebhookconfigurations", namespaced=False),
    "Namespace": ApiKind("v1", "namespaces", "ns", False),
    "Node": ApiKind("v1", "nodes", "no", False),
    "PersistentVolume": ApiKind("v1", "persistentvolumes", "pv", False),
    "PriorityClass": ApiKind("scheduling.k8s.io/v1", "priorityclasses", "pc", False),
    "StorageClass": ApiKind("storage.k8s.io/v1", "storageclasses", "sc", False),
    "ValidatingAdmissionPolicy": ApiKind(_ADMISSION, "validatingadmissionpolicies", namespaced=False),
    "ValidatingAdmissionPolicyBinding": ApiKind(
        _ADMISSION, "validatingadmissionpolicybindings", namespaced=False
    ),
    "ValidatingWebhookConfiguration": ApiKind(
        _ADMISSION, "validatingwebhookconfigurations", namespaced=False
    ),
    "Incident": ApiKind("kubedrill.dev/v1", "incidents", namespaced=False),
    "Drill": ApiKind("kubedrill.dev/v1", "drills", namespaced=False),
    "Trial": ApiKind("kubedrill.dev/v1", "trials", namespaced=False),
}
# What a snapshot can hold of a namespace.
NAMESPACED = tuple(name for name, kind in KINDS.items() if kind.namespaced and name != "Event")
# Those that are always watched. Only a team's application has the others, and an operator that was
# installed for the shop has no right to them.
RECORDED = tuple(name for name in NAMESPACED if name not in ("Ingress", "ReplicationController"))
# What an incident may create beyond its namespace.
CLUSTER_WIDE = (
    "MutatingWebhookConfiguration",
    "PriorityClass",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingAdmissionPolicy",
    "ValidatingWebhookConfiguration",
)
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


def service_of(pod_metadata: Json) -> str | None:
    return next(filter(None, map(pod_metadata.get("labels", {}).get, NAME_LABELS)), None)
