"""What a person does to workloads to have a change take effect."""

from datetime import UTC, datetime

from kubedrill.cluster.kube import Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity

_KUBECTL = "kubectl-rollout"


def restart(kube: Kube, workload: Entity) -> None:
    kube.patch(workload, {"spec": {"template": _stamp("kubectl.kubernetes.io/restartedAt")}}, _KUBECTL)


def retry(kube: Kube, namespace: str, deployment: str | None = None) -> bool:
    """Any edit of a ReplicaSet cuts its back-off short. Returns whether one of them lacked pods."""
    lacking = [
        replica_set
        for replica_set in kube.items("ReplicaSet", namespace)
        if any(
            deployment in (None, one["name"]) for one in replica_set["metadata"].get("ownerReferences", [])
        )
        and replica_set["status"]["replicas"] < replica_set["spec"]["replicas"]
    ]
    for replica_set in lacking:
        kube.patch(Entity.of(replica_set), _stamp("retriedAt"), _KUBECTL)
    return bool(lacking)


def _stamp(annotation: str) -> Json:
    return {"metadata": {"annotations": {annotation: datetime.now(UTC).isoformat()}}}
