"""Puts the application on the cluster, under traffic and monitoring, for the length of one incident."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

from kubedrill.apps.profile import profile_of
from kubedrill.cluster import changes, helm, manifests, ownership, platform
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.cluster.monitoring import Monitor
from kubedrill.cluster.testbed import Testbed
from kubedrill.cluster.undo_log import undone_on_exit
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER_WIDE, Entity
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.plan import Plan
from kubedrill.operator import hosting
from kubedrill.planning.scope import connection_for


@contextmanager
def deployed(plan: Plan, testbed: Testbed, *, is_drill: bool = False) -> Iterator[Monitor]:
    kube, registry, pacer, stop = testbed.kube, testbed.site.registry, testbed.pacer, testbed.stop
    profile, confined = profile_of(plan), connection_for(plan, kube)
    namespace, *contents = plan.baseline
    name = namespace.entity.name
    monitor = Monitor(kube, name)
    # Grades and the expert shop's deadlines depend on the machine's speed, and so may a team's application.
    sensitive = is_drill or bool(plan.expert) or not profile.trusted
    await_room = partial(pacer.await_room, stop, to_spare=sensitive)
    until_clear(lambda: _still_there(kube, name), 120, stop)
    with ExitStack() as cleanup:
        if plan.platform:
            cleanup.enter_context(platform.restored_on_exit(kube))
        undoing = undone_on_exit(kube, "namespace", remove, namespace=name, cluster_wide=plan.cluster_wide)
        waive = cleanup.enter_context(undoing)
        try:
            changes.make(confined, namespace, registry, stop)
        except ApiError as error:
            if error.status == 409:  # Another run has just made it.
                waive()
            raise
        if kube.in_cluster:
            _gain_access(kube, name, stop)
        with pacer.starting(name, stop):
            started = 0
            charted = [one for one in contents if profile.release and helm.release_of(one.after or {})]
            for change in (one for one in contents if one not in charted):
                started += change.leaves_replicas
                if profile.pods_at_once and started > profile.pods_at_once:
                    manifests.await_ready(kube, name, stop, but=profile.pods_at_once - 1)
                if change.leaves_replicas:
                    await_room()
                changes.make(confined, change, registry, stop)
            if profile.release:
                await_room()
                objects = [changes.located(change, registry).after or {} for change in charted]
                helm.install(kube, profile.release, name, objects)
            pacer.created(name)
            for kind in profile.awaited_kinds:
                manifests.await_ready(kube, name, stop, kind=kind)
        cleanup.enter_context(pacer.observed(name, stop))
        traffic = _by_address(kube, plan) if plan.platform else plan.traffic
        cleanup.enter_context(monitor.users(traffic | {"told": profile.told}))
        until_clear(partial(monitor.unscraped, profile.awaited_metrics), 60, stop)
        cleanup.enter_context(hosting.alert_rules(kube, monitor, profile.alert_rules, stop))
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


def _by_address(kube: Kube, plan: Plan) -> Json:
    """If users depended on the cluster's DNS, its outage would let no request arrive to fail and page."""
    url = urlsplit(plan.traffic["url"])
    entry = kube.call("GET", path_of("Service", plan.namespace, url.netloc.partition(".")[0]))
    return plan.traffic | {"url": f"http://{entry['spec']['clusterIP']}:{url.port}"}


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
