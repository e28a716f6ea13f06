"""Plays an Incident, unless its folder is there already."""

import threading
from functools import partial

from kubedrill.cluster.pacing import Starved
from kubedrill.formats.documents import Json
from kubedrill.operator import lifecycle, saving
from kubedrill.operator.handlers.player import Player, replayed_if_starved
from kubedrill.operator.status import Condition, Status
from kubedrill.planning import draws


def handle_incident(player: Player, resource: Json, status: Status, stop: threading.Event) -> None:
    out = player.config.out
    draw = draws.requested(resource["spec"], cluster_decoys=player.config.allow_cluster_wide)
    player.announce(resource, draw, status)
    folder = saving.folder_of(draw, out)
    if not folder.path.exists():
        testbed = player.admit(resource, draw, status, stop)
        try:
            if not folder.path.exists():  # The one that it waited for may have had the same plan.
                replayed_if_starved(partial(lifecycle.certify, draw, testbed, status, out), status)
        except lifecycle.Refused as refused:
            doubt = " (each play was starved of CPU: try a lower --jobs)" * isinstance(refused, Starved)
            kept = refused.folder and refused.folder.relative_to(out).as_posix()
            status.phase("Refused", f"{refused}{doubt}", folder=kept)
            return
    for part in folder.verified().certificate:
        status.judged(Condition.of(part))
    status.phase("Certified", "all five parts hold", folder=folder.path.relative_to(out).as_posix())
