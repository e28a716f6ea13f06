"""Puts the application on the cluster, under traffic and monitoring, for the length of one incident."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from kubedrill.cluster import manifests
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.cluster.waiting import ticks, until_clear
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.incident import Change
from kubedrill.operator import changes
from kubedrill.operator.monitoring import Monitor

# Starting pods is most of an incident's CPU time. A few at a time, of one shop at a time, leave the
# other incidents room to serve their users.
_AT_ONCE = 4
_starting = threading.Lock()


@contextmanager
def deployed(kube: Kube, baseline: list[Change], stop: threading.Event) -> Iterator[Monitor]:
    namespace, *contents = baseline
    name = namespace.entity.name
    monitor = Monitor(kube, name)
    until_clear(lambda: _still_there(kube, name), 120, stop)
    with ExitStack() as cleanup:
        changes.make(kube, namespace, stop)
        cleanup.callback(_remove, kube, namespace)
        with _turn(stop):
            for change in contents:
                if change.entity.kind == "Deployment":
                    until_clear(lambda: manifests.unready(kube, name, tolerated=_AT_ONCE - 1), 180, stop)
                changes.make(kube, change, stop)
            until_clear(lambda: manifests.unready(kube, name), 180, stop)
        cleanup.enter_context(monitor.users())
        until_clear(monitor.unscraped, 60, stop)
        yield monitor


@contextmanager
def _turn(stop: threading.Event) -> Iterator[None]:
    for _ in ticks(float("inf"), 0.1, stop):
        if _starting.acquire(blocking=False):
            break
    try:
        yield
    finally:
        _starting.release()


def _still_there(kube: Kube, name: str) -> str | None:
    """The same seed gives the same namespace, and the last play's may still be on its way out."""
    found = kube.get("Namespace", name)
    if found and found["status"]["phase"] != "Terminating":
        raise KubedrillError(
            f"namespace {name} exists: this incident is being played already, or its run was killed. "
            f"If so, `kubectl delete namespace {name}` clears the way."
        )
    return f"namespace {name} is still being deleted" if found else None


def _remove(kube: Kube, namespace: Change) -> None:
    """Does not wait: the cluster finishes it in its own time."""
    with suppress(ApiError):  # What ended the incident is the error to report.
        kube.delete(namespace.entity)
        # With its pods gone by the time that its controller looks, one sweep empties the namespace.
        kube.read("DELETE", path_of("Pod", namespace.entity.name), {"gracePeriodSeconds": "1"})
