"""Decides when an Incident may start. It goes by the statuses in the cluster, so it binds every operator."""

import random
import threading

from kubedrill.cluster.kube import Kube
from kubedrill.cluster.waiting import ticks
from kubedrill.formats.documents import Json
from kubedrill.operator.planning.draws import Draw
from kubedrill.operator.planning.scope import runs_alone
from kubedrill.operator.status import Status, unfinished

WAITING_FOR = "waiting for Incident"


def admit(kube: Kube, name: str, draw: Draw, status: Status, stop: threading.Event) -> None:
    """Returns with the Incident out of Pending, and no rival of it in flight."""
    reported = None
    for _ in ticks(float("inf"), 1 + random.random(), stop):
        if not (rival := _rival(kube, name, draw, queued_too=True)):
            # Of two that step forward at once, at least one sees the other in this second look.
            status.phase("Deploying", f"starting {draw.plan.title}")
            if not (rival := _rival(kube, name, draw, queued_too=False)):
                return
            reported = None
        if rival != reported:
            status.phase("Pending", reported := rival)


def _rival(kube: Kube, name: str, draw: Draw, *, queued_too: bool) -> str | None:
    for other in unfinished(kube, "Incident"):
        if other["metadata"]["name"] != name and (
            reason := _conflict(other.get("status", {}), draw, queued_too)
        ):
            return f"{WAITING_FOR} {other['metadata']['name']}: {reason}"
    return None


def _conflict(other: Json, draw: Draw, queued_too: bool) -> str | None:
    in_flight = other.get("phase", "Pending") != "Pending"
    if runs_alone(draw.plan):
        return "this one's fault is cluster-wide" if in_flight else None
    # One that waits to run alone is not overtaken, or it might wait for ever.
    if other.get("clusterWide") and (in_flight or (queued_too and other["message"].startswith(WAITING_FOR))):
        return "its fault is cluster-wide"
    return "it has the same namespace" if in_flight and other["namespace"] == draw.plan.namespace else None
