"""The guard: an admission policy that forbids a responder what RBAC cannot."""

from kubedrill.cluster import manifests, monitoring, ownership
from kubedrill.cluster.kube import ApiError, Kube, path_of
from kubedrill.formats.documents import Json


def manifests_for(account: str, namespace: str, priorities: list[str], *, named: bool) -> list[Json]:
    """They have the account's name. `priorities` names the PriorityClasses that it may make."""
    return manifests.render(
        "drill/guard.yaml",
        account=account,
        home=monitoring.NAMESPACE,
        namespace=namespace,
        user=f"system:serviceaccount:{monitoring.NAMESPACE}:{account}",
        owner=ownership.OWNER,
        priorities=priorities,
        named=named,
    )


def not_in_force(kube: Kube, account: str, namespace: str) -> str | None:
    """Tries something that it forbids. Admission takes a moment to hear of a policy."""
    service = {
        "metadata": {"name": "trial-run"},
        "spec": {"type": "NodePort", "ports": [{"port": 80}]},
    }
    try:
        kube.call("POST", path_of("Service", namespace), {"dryRun": "All"}, service)
    except ApiError as error:
        return None if error.status == 403 and account in str(error) else str(error)
    return "the guard is not in force"
