"""The kopf handlers. They only hand work on to threads, so that kopf goes on hearing of deletions."""

import asyncio
import threading
from collections import defaultdict
from functools import partial
from typing import Any

import kopf

from kubedrill.cluster.kube import Kube
from kubedrill.formats.entity import KINDS
from kubedrill.operator.handlers.player import Handler, Player
from kubedrill.operator.handlers.trials import TrialHandler
from kubedrill.operator.status import FINAL, Status, is_in_flight, phase_of
from kubedrill.operator.workers import Workers

_RETRY_SECONDS = 5


def register_login(registry: kopf.OperatorRegistry, kube: Kube) -> None:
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


def register_played(
    registry: kopf.OperatorRegistry, kind: str, handler: Handler, player: Player, workers: Workers
) -> None:
    """Each unfinished Incident or Drill gets a kopf daemon.

    So kopf starts the work on a new one, resumes it after a restart or an error, stops it when the resource
    is deleted, and holds the deletion with a finalizer until the work has cleaned up.
    """
    unfinished: Any = {"registry": registry, "when": lambda body, **_: phase_of(body) not in FINAL}

    @kopf.daemon(*_resource(kind), backoff=_RETRY_SECONDS, cancellation_polling=1, **unfinished)
    async def play(name: str | None, stopped: kopf.DaemonStopped, memo: kopf.Memo, **_: Any) -> None:
        memo["playing"], stop = True, threading.Event()
        try:
            # Outside of the workers, since a fault should not wait for its turn to be undone.
            if resource := await asyncio.to_thread(player.resume, kind, str(name)):
                work = workers.submit(partial(player.handle, handler, resource), stop)
                ended = asyncio.wrap_future(work)
                told: asyncio.Future[Any] = asyncio.ensure_future(stopped.wait())
                await asyncio.wait([ended, told], return_when=asyncio.FIRST_COMPLETED)
                stop.set()
                told.cancel()
                if not work.cancel():  # It has had its turn, and may need time to clean up.
                    await ended
        finally:
            stop.set()
            memo["playing"] = False

    @kopf.on.delete(*_resource(kind), backoff=_RETRY_SECONDS, **unfinished)
    async def undo(name: str | None, memo: kopf.Memo, **_: Any) -> None:
        """For one that was deleted while no operator ran. kopf starts no daemon for that."""
        if not memo.get("playing"):
            resource = await asyncio.to_thread(player.kube.get, kind, str(name))
            if resource and is_in_flight(resource):
                await asyncio.to_thread(player.undo, resource)


def register_trials(
    registry: kopf.OperatorRegistry, kube: Kube, handler: TrialHandler, workers: Workers
) -> None:
    """By plain events. A daemon needs a finalizer, which an older installation may not put on a Trial."""
    ended: set[str] = set()  # Names of Incidents.
    waiting: defaultdict[str, dict[str, str]] = defaultdict(dict)  # For each Incident, Trials' names by UID.
    running: dict[str, threading.Event] = {}  # By UID.

    def start(uid: str, name: str) -> None:
        if uid not in running:
            stop = running[uid] = threading.Event()
            workers.submit(partial(handler.handle, name), stop).add_done_callback(lambda _: running.pop(uid))

    @kopf.on.event(*_resource("Incident"), registry=registry)
    async def incident(event: kopf.RawEvent, body: kopf.Body, **_: Any) -> None:
        name, over = body.meta["name"], phase_of(body) in FINAL
        (ended.add if over and not _is_going(event, body) else ended.discard)(name)
        for uid, trial in waiting.pop(name, {}).items() if over else ():
            start(uid, trial)

    @kopf.on.event(*_resource("Trial"), registry=registry)
    async def trial(event: kopf.RawEvent, body: kopf.Body, **_: Any) -> None:
        uid, name, awaited = body.meta["uid"], body.meta["name"], body.spec["incident"]
        if _is_going(event, body):
            waiting.get(awaited, {}).pop(uid, None)
            if stop := running.get(uid):
                stop.set()
        elif phase_of(body) in FINAL:
            return
        elif awaited in ended:
            start(uid, name)
        else:
            waiting[awaited][uid] = name
            if not phase_of(body):
                status, version = Status(kube, "Trial", name), body.meta["resourceVersion"]
                await asyncio.to_thread(status.first, f"waiting for Incident {awaited}", version)


def _resource(kind: str) -> tuple[str, str]:
    return KINDS[kind].api_version, KINDS[kind].plural


def _is_going(event: kopf.RawEvent, body: kopf.Body) -> bool:
    return event["type"] == "DELETED" or "deletionTimestamp" in body.meta
