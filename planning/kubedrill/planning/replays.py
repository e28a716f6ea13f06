"""What a stored incident of a team's application takes from `--app`: its Secrets, and its images."""

import re

from kubedrill.apps.own.application import OwnApplication
from kubedrill.cluster.images.imported import folder_of
from kubedrill.cluster.images.store import Store
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Plan
from kubedrill.formats.progress import Reporter
from kubedrill.formats.withholding import restored


def supplied(plan: Plan, app: OwnApplication, report: Reporter) -> Plan:
    if not plan.app:
        raise BadInput("it is an incident of the shop: leave out --app")
    stored, plan = plan.app.images, restored(plan, app.secrets_in(plan.namespace))
    if not stored or not app.images or folder_of(stored).exists():
        return plan
    running = "".join(change.model_dump_json() for change in plan.baseline if change.leaves_replicas)
    if (
        absent := set(re.findall(rf'/{stored}/([^"]+)"', running))
        - Store(folder_of(app.images)).tags().keys()
    ):
        raise BadInput(f"it was played with {', '.join(sorted(absent))}, which --app does not use")
    report(
        "warning: the replay uses the images of --app, which may be other builds of the same tags", "warning"
    )
    return Plan.model_validate_json(plan.model_dump_json().replace(stored, app.images))
