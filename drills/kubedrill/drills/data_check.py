"""Runs an application's data check, whose output stays the same for as long as no data is lost."""

from kubedrill.apps.profile import profile_of
from kubedrill.cluster import execution
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.provider import holds
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.plan import Plan


def read_data_check(kube: Kube, plan: Plan) -> str:
    if not (wanted := profile_of(plan).data_check):
        return ""
    for pod in kube.items("Pod", plan.namespace):
        has_it = any(container["name"] == wanted.container for container in pod["spec"]["containers"])
        if has_it and holds(pod) and "deletionTimestamp" not in pod["metadata"]:
            command = ["sh", "-c", wanted.script]
            return execution.output(kube, Entity.of(pod), wanted.container, command).decode(errors="replace")
    raise KubedrillError(f"no pod runs {wanted.container}")
