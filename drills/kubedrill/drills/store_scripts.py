"""Runs the scripts by which an application's stores are read, each in the container that it names."""

from kubedrill.apps.profile import profile_of
from kubedrill.cluster import execution
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.provider import holds
from kubedrill.formats.application import StoreScript
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.plan import Plan


def run_script(kube: Kube, namespace: str, wanted: StoreScript) -> str:
    for pod in kube.items("Pod", namespace):
        has_it = any(container["name"] == wanted.container for container in pod["spec"]["containers"])
        if has_it and holds(pod) and "deletionTimestamp" not in pod["metadata"]:
            command = ["sh", "-c", wanted.script]
            return execution.output(kube, Entity.of(pod), wanted.container, command).decode(errors="replace")
    raise KubedrillError(f"no pod runs {wanted.container}")


def read_data_check(kube: Kube, plan: Plan) -> str:
    """Its output stays the same for as long as no data is lost."""
    wanted = profile_of(plan).data_check
    return run_script(kube, plan.namespace, wanted) if wanted else ""
