"""Runs the kopf operator in a thread of this process."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import kopf

from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster import manifests
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.entity import KINDS
from kubedrill.formats.errors import KubedrillError
from kubedrill.operator import monitoring
from kubedrill.operator.handlers import Handlers
from kubedrill.operator.status import FINAL

GROUP = "kubedrill.dev"
# Several runs can share a cluster. Each one's operator takes the resources that bear its label, and
# `kubedrill operator` takes those that bear none.
RUN_LABEL = f"{GROUP}/run"


def prepare(kube: Kube) -> None:
    """Gives a cluster our resource types, and starts its monitoring."""
    names = [kube.apply(crd)["metadata"]["name"] for crd in manifests.render("crds.yaml")]
    monitoring.install(kube)

    def unserved() -> str | None:
        for name in names:
            conditions = (kube.get("CustomResourceDefinition", name) or {})["status"].get("conditions") or []
            if not any(c["type"] == "Established" and c["status"] == "True" for c in conditions):
                return f"the API does not serve {name}"
        return None

    until_clear(unserved, 60)


class Operator:
    def __init__(self, kube: Kube, running: Future[None]) -> None:
        self._kube = kube
        self._running = running

    def check(self) -> None:
        """Raises if the operator or its cluster has died, since nothing would progress any more."""
        self._kube.read("GET", "/version")
        if self._running.done():
            raise KubedrillError(f"the operator stopped: {self._running.exception()!r}")


@contextmanager
def operating(
    kube: Kube, *, out: Path, jobs: int, sandbox: Sandbox | None, run: str | None
) -> Iterator[Operator]:
    """On the way out, work in flight is stopped and cleaned up."""
    logging.getLogger("kopf").setLevel(
        logging.CRITICAL
    )  # What matters of its log is in the resources' status.
    stop, quit_kopf = threading.Event(), threading.Event()
    handlers = Handlers(kube, out, sandbox, stop)
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.process.ultimate_exiting_timeout = None  # Or an abnormal exit would kill this whole process.
    settings.persistence.progress_storage = kopf.AnnotationsProgressStorage(prefix=GROUP)
    settings.persistence.diffbase_storage = kopf.AnnotationsDiffBaseStorage(prefix=GROUP)

    with (
        ThreadPoolExecutor(1) as loop,
        ThreadPoolExecutor(jobs) as incidents,
        ThreadPoolExecutor(1) as trials,
    ):
        registry = _registry(handlers, run, incidents, trials)
        main = kopf.operator(
            registry=registry, settings=settings, standalone=True, clusterwide=True, stop_flag=quit_kopf
        )
        try:
            yield Operator(kube, loop.submit(asyncio.run, main))
        finally:
            stop.set()
            try:
                for pool in (incidents, trials):
                    pool.shutdown(cancel_futures=True)
            finally:
                quit_kopf.set()


def _registry(
    handlers: Handlers, run: str | None, incidents: ThreadPoolExecutor, trials: ThreadPoolExecutor
) -> kopf.OperatorRegistry:
    registry = kopf.OperatorRegistry()
    ours: Any = {"registry": registry, "labels": {RUN_LABEL: run or kopf.ABSENT}}
    client = handlers.kube.settings

    @kopf.on.login(registry=registry)
    def login(**_: Any) -> kopf.ConnectionInfo:
        """Without this, kopf would use the user's current context."""
        return kopf.ConnectionInfo(
            server=client.host,
            ca_path=client.ssl_ca_cert,
            certificate_path=client.cert_file,
            private_key_path=client.key_file,
        )

    @kopf.on.create(KINDS["Incident"].api_version, "incidents", **ours)
    async def incident(body: kopf.Body, **_: Any) -> None:
        if body.status.get("phase") not in FINAL:
            await asyncio.wrap_future(
                incidents.submit(handlers.play_incident, body.meta["name"], dict(body.spec))
            )

    @kopf.on.create(KINDS["Trial"].api_version, "trials", **ours)
    async def trial(body: kopf.Body, **_: Any) -> None:
        name, spec = body.meta["name"], dict(body.spec)
        if body.status.get("phase") in FINAL:
            return
        if await asyncio.to_thread(handlers.awaited_by_trial, name, spec):
            raise kopf.TemporaryError("its incident has not ended", delay=2)
        await asyncio.wrap_future(trials.submit(handlers.run_trial, name, spec))

    return registry
