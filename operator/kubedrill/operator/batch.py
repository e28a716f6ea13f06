"""The operator's client: creates Incidents, and Trials for those that certify, and follows them."""

import queue
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.streams import Streams
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import KINDS
from kubedrill.operator.claims import claimed
from kubedrill.operator.evaluation import GrowingRun
from kubedrill.operator.handlers.trials import Chosen
from kubedrill.operator.planning.draws import Draw
from kubedrill.operator.runtime import RUN_LABEL, Settings, operating
from kubedrill.operator.status import FINAL


@dataclass(frozen=True)
class Trials:
    """What to try on each incident."""

    chosen: Chosen
    run: GrowingRun
    sandbox: Sandbox


@dataclass(frozen=True)
class Update:
    kind: str
    draw: Draw
    phase: str
    message: str
    folder: str | None


def play_batch(
    kube: Kube,
    draws: list[Draw],
    *,
    out: Path,
    jobs: int,
    trials: Trials | None,
    report: Callable[[Update], None],
) -> list[Update]:
    """Reports each change of phase, and returns how every resource ended. The caller vets the draws."""
    run = secrets.token_hex(3)
    selector = {"labelSelector": f"{RUN_LABEL}={run}"}
    changes: queue.Queue[tuple[str, Json]] = queue.Queue()
    unfinished: dict[str, Draw] = {}
    phases: dict[str, tuple[str, str]] = {}
    waiting, endings = list(draws), []

    def create(kind: str, name: str, draw: Draw, spec: Json) -> None:
        metadata = {"name": name, "labels": {RUN_LABEL: run}}
        kube.create({"apiVersion": KINDS[kind].api_version, "kind": kind, "metadata": metadata, "spec": spec})
        unfinished[name] = draw

    def start_next() -> None:
        """No more than can run at once, so that they start in the order given."""
        if waiting:
            draw = waiting.pop(0)
            create("Incident", f"{run}-{draw.id}", draw, draw.spec)

    with claimed(kube, "run", withdraw, run=run):
        sandbox, chosen = (trials.sandbox, trials.chosen) if trials else (None, None)
        settings = Settings(out, jobs, sandbox, allow_cluster_wide=True, chosen=chosen)
        with (
            operating(kube, settings, run) as operator,
            Streams(kube) as streams,
        ):
            for kind in ("Incident", "Trial"):
                streams.watch(kind, None, lambda event, item: changes.put((event, item)), selector)
            for _ in range(jobs):
                start_next()
            while unfinished:
                try:
                    event, item = changes.get(timeout=2)
                except queue.Empty:
                    operator.check()
                    streams.check()
                    continue
                name = item["metadata"]["name"]
                status = (
                    {"phase": "Failed", "message": "it was deleted"}
                    if event == "DELETED"
                    else item.get("status")
                )
                if name not in unfinished or not status or _news(status) == phases.get(name):
                    continue
                phases[name] = _news(status)
                update = Update(
                    item["kind"], unfinished[name], status["phase"], status["message"], status.get("folder")
                )
                report(update)
                if update.phase in FINAL:
                    endings.append(update)
                    del unfinished[name]
                    if update.kind == "Incident":
                        start_next()
                if update.phase == "Certified" and trials:
                    trials.run.add(update.draw.id)
                    for repeat in range(1, trials.run.repeats + 1):
                        spec = {
                            "incident": name,
                            "agent": trials.chosen.agent.name,
                            "repeat": repeat,
                            "timeLimit": trials.chosen.agent.settings.time_limit,
                        }
                        create("Trial", f"{name}-{repeat}", update.draw, spec)
    return endings


def withdraw(kube: Kube, run: str) -> None:
    for kind in ("Trial", "Incident"):
        kube.delete_all(kind, labels=f"{RUN_LABEL}={run}")


def _news(status: Json) -> tuple[str, str]:
    return status["phase"], status["message"]
