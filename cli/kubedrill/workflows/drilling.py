"""`drill`: holding live incidents for a runbook, an agent or a person, and checking that they are fair."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from filelock import FileLock

from kubedrill.agent.agents import require_live
from kubedrill.agent.attempt import Agent, FatalToRun
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandboxes import sandbox_name
from kubedrill.cluster import providers, site
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.pacing import default_jobs
from kubedrill.cluster.provider import Provider
from kubedrill.drills import access
from kubedrill.drills.agent_responder import AgentResponder
from kubedrill.drills.attempt import digest
from kubedrill.drills.responder import Responder, Response
from kubedrill.drills.runbook_responder import DEFAULT_STEP_SECONDS, RunbookResponder
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.drills.session import Session
from kubedrill.evaluation.journal import Budget, FolderJournal
from kubedrill.evaluation.runs import open_budget, require_same_settings, write_run
from kubedrill.evaluation.trial import TrialKey
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.run import RunSettings, load_run
from kubedrill.formats.runbook import Runbook
from kubedrill.operator import fairness
from kubedrill.operator.batch import Batch, Update, open_batch
from kubedrill.operator.config import OperatorConfig
from kubedrill.operator.status import Condition
from kubedrill.planning.cluster_objects import with_cluster_objects
from kubedrill.planning.draws import Draw
from kubedrill.planning.selection import Selection, select, select_at_random
from kubedrill.report import junit
from kubedrill.report.files import save_results
from kubedrill.workflows.connection import connected, outcome_of, tell
from kubedrill.workflows.outcomes import Completed, Outcome


@dataclass(frozen=True)
class Drills:
    """Which drills to hold, and where."""

    draws: Sequence[Draw]
    provider: Provider
    jobs: int


def plan_drills(
    selection: Selection, cluster: ClusterOptions, report: Reporter, *, jobs: int | None, every: bool = False
) -> Drills:
    """With no scenario named and no count, it is one at random, unless `every` one is asked for."""
    if (
        cluster.context
        or cluster.provider.strip().lower() == "kubeconfig"
        or (providers.choose(cluster).name not in providers.ISOLATED)
    ):
        raise BadInput("a responder can do harm, so drills take kind or embedded")
    if selection.sources or selection.count or every:
        draws = select(selection, report, cluster_decoys=True)
    else:
        draws = [select_at_random(selection, report)]
    provider = providers.usable(cluster)
    usual = max(1, default_jobs(provider.name) - 1)  # A grade restarts every workload.
    return Drills([with_cluster_objects(draw) for draw in draws], provider, jobs or usual)


def drill_runbook(
    drills: Drills,
    out: Path,
    report: Reporter,
    *,
    runbook: Runbook,
    step_limit: int | None,
    repeats: int,
    sandbox: str,
) -> Completed:
    ready = ResponderSandbox.ready(sandbox_name(sandbox, drills.provider.name), Equipment(), report)
    responder = RunbookResponder(runbook, ready, step_limit or DEFAULT_STEP_SECONDS)
    outcomes = _hold(drills, responder, out, report, _tell_with_grade, repeats=repeats)
    cases = [(one.scenario, one.seed, one.trial or one.message) for one in outcomes]
    paths.replace_file(out / "junit.xml", junit.document(responder.settings.agent, cases))
    failed = sum(not (one.trial and one.trial.result.score == 1) for one in outcomes)
    failure = f"the runbook did not pass {failed} of {len(outcomes)} drills" if failed else None
    return Completed(out, outcomes, save_results(out) if any(out.glob("trials/*")) else None, failure)


def drill_agent(
    drills: Drills,
    out: Path,
    report: Reporter,
    *,
    agent: Agent,
    read_only: bool,
    repeats: int,
    sandbox: str,
    max_cost: float | None,
) -> Completed:
    require_live(agent.name)
    budget = open_budget(out, agent, max_cost)
    ready = ResponderSandbox.ready(sandbox_name(sandbox, drills.provider.name), agent.equipment, report)
    responder = AgentResponder(agent, ready)
    outcomes = _hold(
        drills, responder, out, report, _tell_with_grade, repeats=repeats, read_only=read_only, budget=budget
    )
    results = save_results(out) if any(out.glob("trials/*")) or any(out.glob("unscored/*")) else None
    if not (unscored := [one for one in outcomes if not one.trial]):
        return Completed(out, outcomes, results)
    failure = (
        f"{len(unscored)} drills are unscored, the first because {unscored[0].message}\n"
        f"With --seed {drills.draws[0].seed} and the same --out, only they are tried."
    )
    return Completed(out, outcomes, results, failure)


def drill_person(
    drills: Drills, out: Path, report: Reporter, *, person: Responder, read_only: bool
) -> Completed:
    """The first of the drills. Nothing that is reported says which scenario it is."""
    first = replace(drills, draws=drills.draws[:1])
    (outcome,) = _hold(first, person, out, report, _tell_without_names, read_only=read_only)
    if not outcome.trial:
        return Completed(out, [outcome], failure=outcome.message)
    return Completed(out, [outcome], save_results(out))


def not_yet_held(drills: Drills, out: Path, settings: RunSettings, repeats: int) -> list[tuple[Draw, int]]:
    """Each with the number of its repeat."""
    return [
        (draw, repeat)
        for repeat in range(1, repeats + 1)
        for draw in drills.draws
        if not TrialKey(draw.id, draw.scenario, draw.seed, settings.agent, repeat).folder(out).exists()
    ]


def drill_once(
    drills: Drills,
    draw: Draw,
    repeat: int,
    out: Path,
    report: Reporter,
    responder: Responder,
    read_only: bool,
) -> Outcome:
    """Adds one drill to a run, whatever others that has. Nothing that is reported names its scenario."""
    one = replace(drills, draws=[draw])
    (outcome,) = _hold(
        one,
        responder,
        out,
        report,
        _tell_without_names,
        first=repeat,
        repeats=repeat,
        read_only=read_only,
        adding=True,
    )
    if outcome.trial:
        save_results(out)
    return outcome


def agent_drills(
    drills: Drills, out: Path, report: Reporter, agent: Agent, *, read_only: bool, repeats: int, sandbox: str
) -> list[Callable[[], Outcome]]:
    """For an agent that asks for each in its own time. Nothing is started until then."""
    choice = sandbox_name(sandbox, drills.provider.name)
    require_same_settings(out, _drill_settings(agent.settings, read_only))
    paths.require_writable(out)

    def hold(draw: Draw, repeat: int) -> Outcome:
        responder = AgentResponder(agent, ResponderSandbox.ready(choice, agent.equipment, report))
        return drill_once(drills, draw, repeat, out, report, responder, read_only)

    return [partial(hold, *pending) for pending in not_yet_held(drills, out, agent.settings, repeats)]


def check_drills(drills: Drills, report: Reporter) -> Generator[tuple[Draw, list[Condition] | str]]:
    """For each check as it ends: how its responses were graded, or why that is not known."""
    report.total = len(drills.draws) * len(fairness.CHECKS)
    with (
        paths.temporary() as unused,
        _batch(drills, OperatorConfig(unused, drills.jobs, holds_drills=True), report) as batch,
    ):
        for draw in drills.draws:
            for name in fairness.CHECKS:
                batch.add("Drill", draw, draw.spec | {"check": name})
        for update in batch.updates():
            report.done += update.is_final
            if not update.is_final:
                tell(report, update)
            elif update.phase == "Graded":
                graded = [one for one in update.status["conditions"] if one["type"] in fairness.RESPONSES]
                yield (
                    update.draw,
                    [Condition(one["type"], one["status"] == "True", one["message"]) for one in graded],
                )
            else:
                yield update.draw, update.message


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

    def respond(self, session: Session, journal: FolderJournal) -> Response:
        try:
            return self._responder.respond(session, journal)
        except FatalToRun as error:
            self._fatal = error
            raise


def _hold(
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
    settings = _drill_settings(responder.settings, read_only)
    digests = {draw.id: digest(draw) for draw in drills.draws}

    def record() -> None:
        if not adding:
            write_run(out, settings, digests, {}, repeats)
            return
        paths.require_writable(out)
        with FileLock(out / ".lock"):  # Other commands may be adding their drills too.
            earlier = before.incidents if (before := load_run(out)) else {}
            write_run(out, settings, earlier | digests, {}, repeats)

    record()
    config = OperatorConfig(
        out, drills.jobs, holds_drills=True, responder_for=_SoleResponder(responder).for_spec, budget=budget
    )
    outcomes, report.total = [], len(drills.draws) * (repeats - first + 1)
    with _batch(drills, config, report) as batch:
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


def _drill_settings(settings: RunSettings, read_only: bool) -> RunSettings:
    return settings.model_copy(update={"drill": "read-only" if read_only else "repair"})


@contextmanager
def _batch(drills: Drills, config: OperatorConfig, report: Reporter) -> Iterator[Batch]:
    with connected(drills.provider, report, drills.draws) as kube:
        access.require_enforcement(site.require(kube))
        with open_batch(kube, config) as batch:
            yield batch


def _tell_with_grade(report: Reporter, update: Update) -> None:
    if update.phase == "Graded":
        report(f"{update.draw.label}: scored {update.status['score']:.2f}, {update.message}")
    elif update.is_final:
        report(f"{update.draw.label}: unscored, {update.message}", "warning")
    else:
        tell(report, update)


def _tell_without_names(report: Reporter, update: Update) -> None:
    """While the person responds, the terminal is theirs."""
    if not (update.is_routine or update.is_final or update.phase == "Responding"):
        report(update.message[:1].upper() + update.message[1:])
