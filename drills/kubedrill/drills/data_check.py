"""Runs an application's data check, whose output stays the same for as long as no data is lost."""

from kubedrill.apps.profile import profile_of
from kubedrill.cluster.execution import run_script
from kubedrill.cluster.kube import Kube
from kubedrill.formats.plan import Plan


def read_data_check(kube: Kube, plan: Plan) -> str:
    wanted = profile_of(plan).data_check
    return run_script(kube, plan.namespace, wanted) if wanted else ""
