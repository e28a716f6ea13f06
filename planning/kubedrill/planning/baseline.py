"""The healthy application, as the changes that deploy it."""

import random

from kubedrill.formats.plan import Change
from kubedrill.planning.editor import Editor, key_of


def baseline_of(editor: Editor) -> list[Change]:
    return [editor.write(None, item) for item in editor.instance.objects]


def folded(changes: list[Change], rng: random.Random) -> list[Change]:
    """Each object once, as it ends up. Workloads come last, and no order tells a spare from its original."""
    final = {key_of(change): change.model_copy(update={"before": None}) for change in changes}
    namespace, *rest = (change for change in final.values() if change.after)
    running = [change for change in rest if change.leaves_replicas]
    still = [change for change in rest if not change.leaves_replicas]
    rng.shuffle(still)
    # An account that is not the cluster's administrator can bind only a Role that exists.
    return [namespace, *sorted(still, key=lambda change: change.entity.kind == "RoleBinding"), *running]
