"""What a drill needs on a cluster of the user's, where a responder's mistakes could reach other things."""

import secrets
from dataclasses import astuple
from pathlib import Path

from kubedrill.cluster import manifests, monitoring, ownership, site
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.undo_log import undone_on_exit
from kubedrill.cluster.waiting import ticks
from kubedrill.drills import access, guard
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.plan import Plan

_GUARD_SECONDS = 30
_BEYOND_A_DRILL = (("list", "secrets"), ("list", "pods"), ("create", "pods"), ("patch", "nodes"))


def require_guarded(kube: Kube) -> None:
    """Proves, before anything is played, that the cluster would hold a responder to its rights."""
    account = f"on-call-probe-{secrets.token_hex(3)}"
    if lack := _too_permissive(kube, account) or _unguarded(kube, account):
        raise BadInput(f"this cluster cannot hold a drill: {lack}")


def _too_permissive(kube: Kube, account: str) -> str | None:
    """The account does not exist, so it has only what every ServiceAccount has."""
    home = monitoring.NAMESPACE
    who = {
        "user": f"system:serviceaccount:{home}:{account}",
        "groups": ["system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{home}"],
    }
    for verb, resource in _BEYOND_A_DRILL:
        review = {"spec": who | {"resourceAttributes": {"verb": verb, "resource": resource}}}
        status = kube.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", body=review)[
            "status"
        ]
        if status["allowed"]:
            return f"any ServiceAccount may {verb} {resource}. {status.get('reason', '')}".strip()
    return None


def _unguarded(kube: Kube, account: str) -> str | None:
    guarding = guard.manifests_for(account, site.NAMESPACE, [], named=True)
    with undone_on_exit(
        kube, "responder", access.revoke, entities=[astuple(Entity.of(item)) for item in guarding]
    ):
        ownership.install(kube, guarding)
        for _ in ticks(_GUARD_SECONDS, 0.3):
            if not (finding := guard.not_in_force(kube, account, site.NAMESPACE)):
                return None
    return f"it needs ValidatingAdmissionPolicies to be enforced, but {finding}"


def fence(kube: Kube, plan: Plan) -> None:
    """Limits what the namespace's pods can reach, and how much it can take. It goes with the namespace."""
    changes = plan.all_changes()
    policies = [one.after["spec"] for one in changes if one.after and one.entity.kind == "NetworkPolicy"]
    limited = {
        spec.get("podSelector", {}).get("matchLabels", {}).get("app")
        for spec in policies
        if "Egress" in spec.get("policyTypes", [])
    }
    objects = manifests.render(
        "drill/fence.yaml",
        namespace=plan.namespace,
        monitoring=monitoring.NAMESPACE,
        limited=sorted(filter(None, limited)),
        api_servers=kube.items("EndpointSlice", "default", "kubernetes.io/service-name=kubernetes"),
    )
    for item in objects:
        kube.apply(ownership.owned(item, plan.namespace), "platform-controller")


def require_reachable(kubeconfig: Path) -> None:
    """A responder that could not reach the API would be scored as one that did nothing."""
    try:
        Kube(kubeconfig).read("GET", "/api")
    except ApiError as error:
        raise KubedrillError(
            "a responder cannot use this cluster. Its context must lead straight to an API server that has "
            f"a valid certificate and takes ServiceAccount tokens: {error}"
        ) from error
