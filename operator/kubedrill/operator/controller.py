"""Runs the kopf operator in a thread of this process."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, cast

import kopf

from kubedrill.cluster import site
from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.pacing import pacer_for
from kubedrill.formats.entity import GROUP
from kubedrill.formats.errors import KubedrillError
from kubedrill.operator import registry
from kubedrill.operator.config import OperatorConfig
from kubedrill.operator.handlers.drills import handle_drill
from kubedrill.operator.handlers.incidents import handle_incident
from kubedrill.operator.handlers.player import Handler, Player
from kubedrill.operator.handlers.trials import TrialHandler
from kubedrill.operator.resources import FINALIZER, RUN_LABEL, played_kinds, release
from kubedrill.operator.status import is_in_flight, unfinished
from kubedrill.operator.workers import Workers

_HANDLERS: dict[str, Handler] = {"Incident": handle_incident, "Drill": handle_drill}

# What matters of its log is in the statuses. With no handler, Python would print its warnings.
logging.getLogger("kopf").addHandler(logging.NullHandler())


class Operator:
    def __init__(self, kube: Kube, running: Future[None]) -> None:
        self._kube = kube
        self.running = running

    def check(self) -> None:
        """Raises if the operator or its cluster has died, since nothing would progress any more."""
        self._kube.read("GET", "/version")
        if self.running.done():
            raise KubedrillError(f"the operator stopped: {self.running.exception()!r}")


@contextmanager
def operating(kube: Kube, config: OperatorConfig, run: str | None = None) -> Iterator[Operator]:
    """Serves the resources of that run, or else those of no run. On the way out, work in flight is undone."""
    kinds, plays, trials = played_kinds(kube), Workers(config.jobs), Workers(config.trial_jobs)
    player = Player(kube, config, pacer_for(site.require(kube)), kinds, serves_kubectl=run is None)
    handlers, quit_kopf = kopf.OperatorRegistry(), threading.Event()
    registry.register_login(handlers, kube)
    registry.register_trials(handlers, kube, TrialHandler(kube, config), trials)
    for kind in kinds:
        registry.register_played(handlers, kind, _HANDLERS[kind], player, plays)
    main = kopf.operator(
        registry=handlers,
        settings=_kopf_settings(run),
        standalone=True,
        # Left to itself, kopf asks for the user's name, which a container's user may not have.
        identity=cast(Any, GROUP),
        clusterwide=True,
        liveness_endpoint=config.liveness_endpoint,
        stop_flag=quit_kopf,
    )
    with ExitStack() as ending:  # It runs these from the last to the first.
        if player.serves_kubectl:
            ending.callback(_release_waiting, kube, kinds)
        loop = ending.enter_context(ThreadPoolExecutor(1))
        for step in (quit_kopf.set, trials.join, plays.join, trials.stop_all, plays.stop_all):
            ending.callback(step)
        try:
            yield Operator(kube, loop.submit(asyncio.run, main))
        except Exception as error:
            player.failures.append(error)
            raise


def _kopf_settings(run: str | None) -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True  # Our types exist by now, and watching for others takes rights.
    settings.process.ultimate_exiting_timeout = None  # Or an abnormal exit would kill this whole process.
    # The API does the choosing. If kopf saw another operator's resource, it would drop its finalizer.
    settings.watching.label_selectors[GROUP, kopf.EVERYTHING] = (
        f"{RUN_LABEL}={run}" if run else f"!{RUN_LABEL}"
    )
    settings.persistence.finalizer = FINALIZER
    settings.persistence.progress_storage = kopf.AnnotationsProgressStorage(prefix=GROUP)
    # A spec cannot change, and one that holds a plan is too large for an annotation.
    settings.persistence.diffbase_storage = kopf.AnnotationsDiffBaseStorage(
        prefix=GROUP, ignored_fields=["spec"]
    )
    return settings


def _release_waiting(kube: Kube, kinds: list[str]) -> None:
    """These have nothing to undo, so they should not need an operator in order to be deleted."""
    with suppress(ApiError):
        for resource in (resource for kind in kinds for resource in unfinished(kube, kind)):
            if not is_in_flight(resource) and RUN_LABEL not in resource["metadata"].get("labels", {}):
                release(kube, resource)
