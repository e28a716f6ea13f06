"""Runs the kopf operator in a thread of this process."""

import asyncio
import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import kopf

from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster.kube import Kube
from kubedrill.formats.entity import KINDS
from kubedrill.formats.errors import KubedrillError
from kubedrill.operator.handlers.incidents import FINALIZER, Incidents
from kubedrill.operator.handlers.trials import Chosen, Trials
from kubedrill.operator.status import FINAL, GROUP, Status, phase_of, unfinished
from kubedrill.operator.workers import Workers

# Several runs can share a cluster. Each one's operator takes the resources that bear its label, and the
# one that serves kubectl takes those that bear none.
RUN_LABEL = f"{GROUP}/run"


@dataclass(frozen=True)
class Settings:
    out: Path
    jobs: int
    sandbox: Sandbox | None
    allow_cluster_wide: bool
    trial_jobs: int = 1
    liveness_endpoint: str | None = None
    chosen: Chosen | None = None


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
def operating(kube: Kube, settings: Settings, run: str | None = None) -> Iterator[Operator]:
    """On the way out, work in flight is stopped and cleaned up."""
    logging.getLogger("kopf").setLevel(logging.CRITICAL)  # What matters of its log is in the statuses.
    playing = Incidents(kube, settings.out, settings.allow_cluster_wide, lasting=run is None)
    for left in unfinished(kube, "Incident") if playing.lasting else ():
        playing.recover(left)  # At once, since a fault should not wait for its turn to be undone.
    incidents = Workers(playing.handle, settings.jobs)
    trials = Workers(
        Trials(kube, settings.out, settings.sandbox, settings.chosen).handle, settings.trial_jobs
    )

    options, quit_kopf = kopf.OperatorSettings(), threading.Event()
    options.posting.enabled = False
    options.scanning.disabled = True  # Our types exist by now, and watching for others takes rights.
    options.process.ultimate_exiting_timeout = None  # Or an abnormal exit would kill this whole process.
    with ThreadPoolExecutor(1) as loop:
        main = kopf.operator(
            registry=_registry(kube, run, incidents, trials),
            settings=options,
            standalone=True,
            # Left to itself, kopf asks for the user's name, which a container's user may not have.
            identity=cast(Any, GROUP),
            clusterwide=True,
            liveness_endpoint=settings.liveness_endpoint,
            stop_flag=quit_kopf,
        )
        try:
            yield Operator(kube, loop.submit(asyncio.run, main))
        finally:
            quit_kopf.set()
            for step in (incidents.stop_all, trials.stop_all, incidents.join, trials.join):
                step()


def _registry(kube: Kube, run: str | None, incidents: Workers, trials: Workers) -> kopf.OperatorRegistry:
    """The handlers only hand work on. One that did the work would not hear of its resource's deletion."""
    registry = kopf.OperatorRegistry()
    ours: Any = {"registry": registry, "labels": {RUN_LABEL: run or kopf.ABSENT}}
    ended: set[str] = set()
    waiting: defaultdict[str, list[str]] = defaultdict(list)

    @kopf.on.login(registry=registry)
    def login(**_: Any) -> kopf.ConnectionInfo:
        """Without this, kopf would use the user's current context. It comes back when a token expires."""
        scheme, _space, token = (kube.authorization() or "").partition(" ")
        client = kube.settings
        return kopf.ConnectionInfo(
            server=client.host,
            ca_path=client.ssl_ca_cert,
            insecure=not client.verify_ssl,
            certificate_path=client.cert_file,
            private_key_path=client.key_file,
            scheme=scheme.capitalize() or None,
            token=token or None,
            proxy_url=client.proxy,
        )

    @kopf.on.event(KINDS["Incident"].api_version, "incidents", **ours)
    async def incident(event: kopf.RawEvent, body: kopf.Body, **_: Any) -> None:
        name, gone = body.meta["name"], _is_going(event, body)
        over = phase_of(body) in FINAL
        (ended.add if over and not gone else ended.discard)(name)
        if gone:
            incidents.stop(name)
        if not (over or gone) or FINALIZER in body.meta.get("finalizers", []):
            incidents.take(name)
        for trial in waiting.pop(name, []) if over else ():
            trials.take(trial)

    @kopf.on.event(KINDS["Trial"].api_version, "trials", **ours)
    async def trial(event: kopf.RawEvent, body: kopf.Body, **_: Any) -> None:
        name, awaited = body.meta["name"], body.spec["incident"]
        if _is_going(event, body):
            trials.stop(name)
        elif phase_of(body) in FINAL:
            return
        elif awaited in ended:
            trials.take(name)
        else:
            waiting[awaited].append(name)
            if not phase_of(body):
                status, version = Status(kube, "Trial", name), body.meta["resourceVersion"]
                await asyncio.to_thread(status.first, f"waiting for Incident {awaited}", version)

    return registry


def _is_going(event: kopf.RawEvent, body: kopf.Body) -> bool:
    return event["type"] == "DELETED" or "deletionTimestamp" in body.meta
