"""kubedrill's three kinds of resource: which of them a cluster serves, and whose each one is."""

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import GROUP, Entity

# Several runs can share a cluster. Each one's operator takes the resources that bear its label, and the
# one that serves kubectl takes those that bear none.
RUN_LABEL = f"{GROUP}/run"
# kopf keeps it on an Incident or a Drill until that has ended.
FINALIZER = f"{GROUP}/undo"


def played_kinds(kube: Kube) -> list[str]:
    """Those that put an incident on the cluster. An older installation has no Drills, or no right to them."""
    return [kind for kind in ("Incident", "Drill") if _can_list(kube, kind)]


def release(kube: Kube, resource: Json) -> None:
    """Takes our finalizer off a resource that no operator will look at again. Those of others stay."""
    finalizers = resource["metadata"].get("finalizers", [])
    if FINALIZER in finalizers:
        place = f"/metadata/finalizers/{finalizers.index(FINALIZER)}"
        steps = [{"op": "test", "path": place, "value": FINALIZER}, {"op": "remove", "path": place}]
        try:
            kube.patch(Entity.of(resource), steps)
        except ApiError as error:
            if error.status not in (404, 422):  # It, or the finalizer, has gone meanwhile.
                raise


def delete_resources(kube: Kube, run: str) -> None:
    """Those of a run whose operator has ended."""
    labels = f"{RUN_LABEL}={run}"
    kube.delete_all("Trial", labels=labels)
    for kind in played_kinds(kube):
        for resource in kube.items(kind, labels=labels):
            release(kube, resource)
        kube.delete_all(kind, labels=labels)


def _can_list(kube: Kube, kind: str) -> bool:
    try:
        kube.listing(kind, query={"limit": "1"})
    except ApiError as error:
        if error.status not in (403, 404):
            raise
        return False
    return True
