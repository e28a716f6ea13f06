"""Submits Drills for one responder to the operator, follows them, and records their run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kubedrill.agent.attempt import FatalToRun, Journal
from kubedrill.cluster import site
from kubedrill.cluster.provider import Provider
from kubedrill.drills import access, named_cluster
from kubedrill.drills.attempt import digest
from kubedrill.drills.responder import Responder, Response
from kubedrill.drills.session import Session
from kubedrill.evaluation.claims import claimed
from kubedrill.evaluation.journal import Budget
from kubedrill.evaluation.runs import write_run
from kubedrill.formats.documents import Json
from kubedrill.formats.progress import Reporter
from kubedrill.formats.run import RunSettings
from kubedrill.operator.batch import Batch, Update, open_batch
from kubedrill.operator.config import OperatorConfig
from kubedrill.planning.draws import Draw
from kubedrill.workflows.connection import connected, outcome_of, tell
from kubedrill.workflows.outcomes import Outcome


@dataclass(frozen=True)
class Drills:
    """Which drills to hold, and where."""

    draws: Sequence[Draw]
    provider: Provider
    jobs: int


class _SoleResponder:
    """Answers every Drill of a command. After a failure that all would share, no other is begun."""

    def __init__(self, responder: Responder) -> None:
        self.settings, self.repeatable = responder.settings, responder.repeatable
        self._responder = responder
        self._fatal: FatalToRun | None = None

    def for_spec(self, _spec: Json) -> Responder:
        if self._fatal:
            raise self._fatal
        return self

    def respond(self, session: Session, journal: Journal) -> Response:
        try:
            return self._responder.respond(session, journal)
        except FatalToRun as error:
            self._fatal = error
            raise


def hold_drills(
    drills: Drills,
    responder: Responder,
    out: Path,
    report: Reporter,
    narrate: Callable[[Reporter, Update], None],
    *,
    first: int = 1,
    repeats: int = 1,
    read_only: bool = False,
    budget: Budget | None = None,
    adding: bool = False,
) -> list[Outcome]:
    settings = drill_settings(responder.settings, read_only)
    digests = {draw.id: digest(draw) for draw in drills.draws}

    def record() -> None:
        write_run(out, settings, digests, {}, repeats, adding=adding)

    config = OperatorConfig(
        out, drills.jobs, holds_drills=True, responder_for=_SoleResponder(responder).for_spec, budget=budget
    )
    outcomes, report.total = [], len(drills.draws) * (repeats - first + 1)
    with claimed(out, settings):
        record()
        with drill_batch(drills, config, report) as batch:
            for draw in drills.draws:
                for repeat in range(first, repeats + 1):
                    batch.add(
                        "Drill",
                        draw,
                        draw.spec | {"agent": settings.agent, "readOnly": read_only, "repeat": repeat},
                    )
            for update in batch.updates():
                if update.is_final:
                    outcomes.append(outcome_of(update, out))
                    report.done += 1
                narrate(report, update)
        record()  # Now it can say which models were served.
    return sorted(outcomes, key=lambda outcome: (outcome.scenario, outcome.seed))


def drill_settings(settings: RunSettings, read_only: bool) -> RunSettings:
    return settings.model_copy(update={"drill": "read-only" if read_only else "repair"})


@contextmanager
def drill_batch(drills: Drills, config: OperatorConfig, report: Reporter) -> Iterator[Batch]:
    with connected(drills.provider, report, drills.draws) as kube:
        access.require_enforcement(known := site.require(kube))
        if known.named:
            named_cluster.require_guarded(kube)
        with open_batch(kube, config) as batch:
            yield batch


def tell_with_grade(report: Reporter, update: Update) -> None:
    if update.phase == "Graded":
        report(f"{update.draw.label}: scored {update.status['score']:.2f}, {update.message}")
    elif update.is_final:
        report(f"{update.draw.label}: unscored, {update.message}", "warning")
    else:
        tell(report, update)


def tell_without_names(report: Reporter, update: Update) -> None:
    """While the person responds, the terminal is theirs."""
    if not (update.is_routine or update.is_final or update.phase == "Responding"):
        report(update.message[:1].upper() + update.message[1:])
