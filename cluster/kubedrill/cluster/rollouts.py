"""What a person does to workloads to have a change take effect."""

from datetime import UTC, datetime

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.provider import holds
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity
from kubedrill.formats.selectors import selects

_KUBECTL = "kubectl-rollout"


def workload(kube: Kube, namespace: str, name: str) -> Entity:
    """The Deployment of that name, or else the StatefulSet."""
    stateful = not kube.get("Deployment", name, namespace) and kube.get("StatefulSet", name, namespace)
    return Entity(namespace, "StatefulSet" if stateful else "Deployment", name)


def restart(kube: Kube, workload: Entity) -> None:
    kube.patch(workload, {"spec": {"template": _stamp("kubectl.kubernetes.io/restartedAt")}}, _KUBECTL)


def replace_pods(kube: Kube, workload: Entity) -> None:
    """Deletes those that are not ready. A StatefulSet would wait for them for ever."""
    if found := kube.get(workload.kind, workload.name, workload.namespace):
        for pod in kube.items("Pod", workload.namespace):
            if selects(found["spec"]["selector"], pod["metadata"].get("labels", {})) and not holds(pod):
                kube.delete(Entity.of(pod))


def retry(kube: Kube, namespace: str, name: str | None = None) -> bool:
    """Any edit of a ReplicaSet or a StatefulSet cuts its back-off short. Returns whether one lacked pods."""
    replica_sets = [
        one
        for one in kube.items("ReplicaSet", namespace)
        if any(name in (None, owner["name"]) for owner in one["metadata"].get("ownerReferences", []))
    ]
    stateful = [
        one for one in kube.items("StatefulSet", namespace) if name in (None, one["metadata"]["name"])
    ]
    lacking = [
        one for one in (*replica_sets, *stateful) if one["status"]["replicas"] < one["spec"]["replicas"]
    ]
    for one in lacking:
        kube.patch(Entity.of(one), _stamp("retriedAt"), _KUBECTL)
    return bool(lacking)


def _stamp(annotation: str) -> Json:
    return {"metadata": {"annotations": {annotation: datetime.now(UTC).isoformat()}}}
