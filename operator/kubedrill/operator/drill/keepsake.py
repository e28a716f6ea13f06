"""A piece of the store's data that stays the same for as long as nothing is lost."""

from kubedrill.cluster import execution
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.provider import holds
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.plan import Plan
from kubedrill.operator.planning.shop import description


def keepsake(kube: Kube, plan: Plan) -> str:
    if not (wanted := (plan.app or description()).keepsake):
        return ""
    for pod in kube.items("Pod", plan.namespace):
        has_it = any(container["name"] == wanted.container for container in pod["spec"]["containers"])
        if has_it and holds(pod) and "deletionTimestamp" not in pod["metadata"]:
            command = ["sh", "-c", wanted.script]
            return execution.output(kube, Entity.of(pod), wanted.container, command).decode(errors="replace")
    raise KubedrillError(f"no pod runs {wanted.container}")
