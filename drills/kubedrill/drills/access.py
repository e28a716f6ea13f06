"""Gives a responder its account and its rights, under guard, and takes them away again."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple

from kubedrill.cluster import manifests, monitoring, ownership
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.cluster.site import Site
from kubedrill.cluster.undo_log import undone_on_exit
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.entity import CLUSTER, KINDS, POLICY_BINDING, RECORDED, Entity
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Plan

_TOKEN_SECONDS = 24 * 3600


@contextmanager
def granted(kube: Kube, plan: Plan, stop: threading.Event, *, read_only: bool) -> Iterator[str]:
    """Yields the account's token, once the guard is seen to hold."""
    namespace, names = plan.namespace, plan.cluster_object_names()
    account, home = f"on-call-{namespace}", monitoring.NAMESPACE
    rooted = {root.change.entity.kind for root in plan.roots}
    values = {"account": account, "home": home, "namespace": namespace}
    guard = manifests.render(
        "drill/guard.yaml",
        **values,
        user=f"system:serviceaccount:{home}:{account}",
        owner=ownership.OWNER,
        priorities=names["PriorityClass"],
    )
    rights = manifests.render(
        "drill/access.yaml",
        **values,
        read_only=read_only,
        namespaced=[KINDS[kind] for kind in RECORDED if kind != "EndpointSlice"],
        # A binding is what keeps its policy within the namespace.
        cluster_wide=[(KINDS[kind], names[kind], kind != POLICY_BINDING or kind in rooted) for kind in names],
    )
    # The guard goes with the namespace, whose pods it holds until then. A class that a responder makes anew
    # has no label of ours.
    classes = [Entity(CLUSTER, "PriorityClass", name) for name in names["PriorityClass"]]
    given = [astuple(entity) for entity in (*map(Entity.of, rights), *classes)]
    with undone_on_exit(kube, "responder", revoke, entities=given):
        for item in (*guard, *rights):
            kube.apply(ownership.owned(item, namespace))
        until_clear(lambda: _unguarded(kube, namespace, account), 60, stop)
        request = {"spec": {"expirationSeconds": _TOKEN_SECONDS}}
        yield kube.call("POST", f"{path_of('ServiceAccount', home, account)}/token", body=request)["status"][
            "token"
        ]


def revoke(kube: Kube, entities: list[Sequence[str]]) -> None:
    for parts in entities:
        kube.delete(Entity(*parts))


def isolate_monitoring(kube: Kube) -> None:
    ownership.install(kube, manifests.render("drill/isolation.yaml"))


def _unguarded(kube: Kube, namespace: str, guard: str) -> str | None:
    """Admission takes a moment to hear of a policy."""
    service = {
        "metadata": {"name": "trial-run"},
        "spec": {"externalIPs": ["192.0.2.1"], "ports": [{"port": 80}]},
    }
    try:
        kube.call("POST", path_of("Service", namespace), {"dryRun": "All"}, service)
    except ApiError as error:
        return None if error.status == 403 and guard in str(error) else str(error)
    return "the guard is not in force"


def require_enforcement(site: Site) -> None:
    """Only NetworkPolicies keep a responder's pods from the users' traffic and from Prometheus."""
    if lack := site.lacks(["network-policy"]):
        raise BadInput(f"this cluster cannot hold a drill: {lack}")
