"""Puts the application on the cluster, under traffic and monitoring, for the length of one incident."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from kubedrill.cluster import manifests
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.incident import Change
from kubedrill.operator import changes, pacing
from kubedrill.operator.monitoring import Monitor


@contextmanager
def deployed(kube: Kube, baseline: list[Change], stop: threading.Event) -> Iterator[Monitor]:
    namespace, *contents = baseline
    name = namespace.entity.name
    monitor = Monitor(kube, name)
    until_clear(lambda: _still_there(kube, name), 120, stop)
    with ExitStack() as cleanup:
        changes.make(kube, namespace, stop)
        cleanup.callback(_remove, kube, namespace)
        with pacing.turn_to_start(kube, stop) as at_once:
            for change in contents:
                if change.entity.kind == "Deployment":
                    manifests.await_ready(kube, name, stop, but=at_once - 1)
                changes.make(kube, change, stop)
            manifests.await_ready(kube, name, stop)
            cleanup.enter_context(pacing.under_observation(name))
        cleanup.enter_context(monitor.users())
        until_clear(monitor.unscraped, 60, stop)
        yield monitor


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
