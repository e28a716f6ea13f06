"""Decides when an Incident or a Drill may start. It goes by their statuses, so it binds every operator."""

import random
import threading
from collections.abc import Sequence

from kubedrill.apps.profile import profile_of
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.waiting import ticks
from kubedrill.formats.documents import Json
from kubedrill.formats.plan import Plan
from kubedrill.operator.status import Status, is_in_flight, unfinished
from kubedrill.planning.scope import runs_alone

WAITING = ("waiting for Incident", "waiting for Drill")


def admit(
    kube: Kube, kinds: Sequence[str], resource: Json, plan: Plan, status: Status, stop: threading.Event
) -> None:
    """Returns with the resource out of Pending, and nothing in flight that it could disturb."""

    def obstacle(*, queued_too: bool) -> str | None:
        for other in (other for kind in kinds for other in unfinished(kube, kind)):
            is_self = other["metadata"]["uid"] == resource["metadata"]["uid"]
            if not is_self and (reason := _conflict(other, plan, queued_too)):
                return f"waiting for {other['kind']} {other['metadata']['name']}: {reason}"
        return None

    reported = None
    for _ in ticks(float("inf"), 1 + random.random(), stop):
        if not (found := obstacle(queued_too=True)):
            # Of two that step forward at once, at least one sees the other in this second look.
            status.phase("Deploying", f"starting {profile_of(plan).title}")
            if not (found := obstacle(queued_too=False)):
                return
            reported = None
        if found != reported:
            status.phase("Pending", reported := found)


def _conflict(other: Json, plan: Plan, queued_too: bool) -> str | None:
    in_flight, theirs = is_in_flight(other), other.get("status", {})
    if runs_alone(plan):
        return "this one's fault is cluster-wide" if in_flight else None
    # One that waits to run alone is not overtaken, or it might wait for ever.
    if theirs.get("clusterWide") and (in_flight or (queued_too and theirs["message"].startswith(WAITING))):
        return "its fault is cluster-wide"
    return "it has the same namespace" if in_flight and theirs["namespace"] == plan.namespace else None
