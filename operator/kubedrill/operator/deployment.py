"""Puts the application on the cluster, under traffic and monitoring, for the length of one incident."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from kubedrill.cluster import manifests, ownership
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.plan import Plan
from kubedrill.operator import changes, hosting
from kubedrill.operator.capture.recorder import CLUSTER_WIDE
from kubedrill.operator.claims import claimed
from kubedrill.operator.monitoring import Monitor
from kubedrill.operator.pacing import Turns

_PODS_AT_ONCE = 5


@contextmanager
def deployed(kube: Kube, registry: str, plan: Plan, pace: Turns, stop: threading.Event) -> Iterator[Monitor]:
    namespace, *contents = plan.baseline
    name = namespace.entity.name
    monitor = Monitor(kube, name)
    until_clear(lambda: _still_there(kube, name), 120, stop)
    with ExitStack() as cleanup:
        claim = claimed(kube, "namespace", remove, namespace=name, cluster_wide=plan.cluster_wide)
        waive = cleanup.enter_context(claim)
        try:
            changes.make(kube, namespace, registry, stop)
        except ApiError as error:
            if error.status == 409:  # Another run has just made it.
                waive()
            raise
        if kube.in_cluster:
            _gain_access(kube, name, stop)
        with pace.starting(name, stop):
            started = 0
            for change in contents:
                started += change.leaves_replicas
                if started > _PODS_AT_ONCE and not plan.app:  # A team's pods may wait for later ones.
                    manifests.await_ready(kube, name, stop, but=_PODS_AT_ONCE - 1)
                if change.leaves_replicas:
                    pace.await_room(stop)
                changes.make(kube, change, registry, stop)
            for kind in ("Deployment", "StatefulSet") if plan.app else ("Deployment",):
                manifests.await_ready(kube, name, stop, kind=kind)
        cleanup.enter_context(pace.observed(name, stop))
        cleanup.enter_context(monitor.users(plan.traffic))
        until_clear(partial(monitor.unscraped, probed=bool(plan.app)), 60, stop)
        cleanup.enter_context(hosting.ruled(kube, monitor, plan.app.rules if plan.app else [], stop))
        yield monitor


def remove(kube: Kube, namespace: str, *, cluster_wide: bool) -> None:
    """Undoes whatever an incident did. It does not wait: the cluster finishes it in its own time."""
    Monitor(kube, namespace).dismiss()
    for kind in CLUSTER_WIDE if cluster_wide else ():
        kube.delete_all(kind, labels=f"{ownership.OWNER}={namespace}")
    if (found := kube.get("Namespace", namespace)) and ownership.is_ours(found):
        kube.delete(Entity.of(found))
        with suppress(ApiError):  # Our access to the namespace may have gone already.
            # With its pods gone by the time that its controller looks, one sweep empties the namespace.
            kube.read("DELETE", path_of("Pod", namespace), {"gracePeriodSeconds": "1"})


def _gain_access(kube: Kube, namespace: str, stop: threading.Event) -> None:
    """The in-cluster operator has no rights in any namespace but those that it has made."""
    (binding,) = manifests.render("operator/access.yaml", namespace=namespace)
    kube.create(ownership.owned(binding, namespace))

    def refusal() -> str | None:
        try:
            kube.items("ResourceQuota", namespace)
        except ApiError as error:
            return str(error)
        return None

    until_clear(refusal, 30, stop)


def _still_there(kube: Kube, name: str) -> str | None:
    """The same seed gives the same namespace, and the last play's may still be on its way out."""
    found = kube.get("Namespace", name)
    if found and found["status"]["phase"] != "Terminating":
        raise KubedrillError(
            f"namespace {name} exists: this incident is being played already, or its run was killed "
            f"elsewhere. If so, `kubectl delete namespace {name}` clears the way."
        )
    return f"namespace {name} is still being deleted" if found else None
