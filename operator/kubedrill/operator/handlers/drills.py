"""Holds a Drill for its responder, or for one of the checks of its fairness."""

import threading
from dataclasses import replace
from functools import partial

from kubedrill.cluster import site
from kubedrill.cluster.testbed import Testbed
from kubedrill.drills import access
from kubedrill.evaluation.journal import FolderJournal
from kubedrill.evaluation.trial import Attempt, TrialKey, run_trial, stored_trial
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput, Stopped
from kubedrill.operator import fairness, lifecycle
from kubedrill.operator.handlers.player import Player, replayed_if_starved
from kubedrill.operator.status import Condition, Status
from kubedrill.planning import draws
from kubedrill.planning.cluster_objects import with_cluster_objects


def handle_drill(player: Player, resource: Json, status: Status, stop: threading.Event) -> None:
    config, spec = player.config, resource["spec"]
    if not config.holds_drills:
        raise BadInput(
            "this operator holds no drills, since a responder can do harm. "
            "Use `kubedrill drill` or `kubedrill operator`, on kind or the embedded cluster."
        )
    draw = with_cluster_objects(draws.requested(spec, cluster_decoys=True))
    player.announce(resource, draw, status)

    def admitted() -> Testbed:
        access.require_enforcement(site.require(player.kube))
        access.isolate_monitoring(player.kube)
        return player.admit(resource, draw, status, stop)

    if "check" in spec:
        found = replayed_if_starved(partial(_check, spec["check"], draw, admitted(), status), status)
        for condition in found:
            status.judged(condition)
        status.phase("Graded", "; ".join(condition.message for condition in found))
        return

    assert config.responder_for
    responder, out, read_only = config.responder_for(spec), config.out, spec["readOnly"]
    key = TrialKey(draw.id, draw.scenario, draw.seed, responder.settings.agent, spec["repeat"])
    if not (trial := stored_trial(out, key)):
        testbed = admitted()

        def attempt(journal: FolderJournal) -> Attempt:
            try:
                return lifecycle.drill(
                    draw, testbed, status, responder, journal, run=out, read_only=read_only
                )
            except Stopped:
                if player.failures:
                    journal.fail(f"its command failed: {player.failures[0]}")
                raise

        play = partial(run_trial, out, key, config.budget, attempt)
        trial = replayed_if_starved(play, status) if responder.repeatable else play()
    assert trial.drill
    if read_only == bool(trial.drill.checks):
        raise BadInput(f"{key.folder(out).name} was made with another readOnly: choose another repeat")
    for check in trial.drill.checks:
        status.judged(Condition.of(check))
    status.phase(
        "Graded",
        trial.drill.verdict[:500],
        score=trial.result.score,
        repaired=trial.drill.repaired,
        folder=key.folder(out).relative_to(out).as_posix(),
    )


def _check(name: str, draw: draws.Draw, testbed: Testbed, status: Status) -> list[Condition]:
    with lifecycle.hold(replace(draw, plan=fairness.plan_for(name, draw.plan)), testbed, status) as session:
        return list(fairness.CHECKS[name](session))
