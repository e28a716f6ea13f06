"""`drill`: holding live incidents for a runbook, an agent or a person, and checking that they are fair."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from pathlib import Path

from kubedrill.agent.agents import require_live
from kubedrill.agent.attempt import Agent
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandboxes import sandbox_name
from kubedrill.cluster import providers
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.pacing import default_jobs
from kubedrill.drills.agent_responder import AgentResponder
from kubedrill.drills.responder import Responder
from kubedrill.drills.runbook_responder import DEFAULT_STEP_SECONDS, RunbookResponder
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.evaluation.runs import open_budget, require_same_settings
from kubedrill.evaluation.trial import TrialKey
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.run import RunSettings
from kubedrill.formats.runbook import Runbook, RunbookFolder
from kubedrill.operator import fairness
from kubedrill.operator.config import OperatorConfig
from kubedrill.operator.status import Condition
from kubedrill.planning.cluster_objects import with_cluster_objects
from kubedrill.planning.draws import Draw
from kubedrill.planning.selection import Selection, select, select_at_random
from kubedrill.report import junit
from kubedrill.report.files import save_results
from kubedrill.workflows.connection import provider_for, tell
from kubedrill.workflows.drill_batch import (
    Drills,
    drill_batch,
    drill_settings,
    hold_drills,
    tell_with_grade,
    tell_without_names,
)
from kubedrill.workflows.outcomes import Completed, Outcome


def require_drill_cluster(cluster: ClusterOptions) -> None:
    if cluster.allow_drills and not cluster.context:
        raise BadInput("--allow-drills goes with --context")
    is_named = cluster.context or cluster.provider.strip().lower() == "kubeconfig"
    if not cluster.allow_drills and (is_named or providers.choose(cluster).name not in providers.ISOLATED):
        raise BadInput(
            "a responder can do harm, so drills take kind or embedded. "
            "On a cluster of your own, give --context and --allow-drills."
        )


def plan_drills(
    selection: Selection, cluster: ClusterOptions, report: Reporter, *, jobs: int | None, every: bool = False
) -> Drills:
    """With no scenario named and no count, it is one at random, unless `every` one is asked for."""
    require_drill_cluster(cluster)
    if selection.suite is None and providers.choose(cluster).name != "embedded":
        # A drill that the cluster cannot hold would count as unscored.
        selection = replace(selection, unmet=frozenset(["amd64", "ingress", "platform"]))
    if selection.sources or selection.count or every:
        draws = select(selection, report, cluster_decoys=cluster.cluster_wide)
    else:
        draws = [select_at_random(selection, report, cluster_decoys=cluster.cluster_wide)]
    provider = provider_for(cluster, draws)
    # A grade restarts every workload. On two cores, four expert drills starve each other.
    usual = max(1, default_jobs(provider.name) - (3 if any(draw.plan.expert for draw in draws) else 2))
    return Drills([with_cluster_objects(draw) for draw in draws], provider, jobs or usual)


def drill_runbook(
    drills: Drills,
    out: Path,
    report: Reporter,
    *,
    runbook: Runbook | RunbookFolder,
    step_limit: int | None,
    read_only: bool,
    repeats: int,
    sandbox: str,
) -> Completed:
    ready = ResponderSandbox.ready(sandbox_name(sandbox, drills.provider.name), Equipment(), report)
    responder = RunbookResponder(runbook, ready, step_limit or DEFAULT_STEP_SECONDS)
    outcomes = hold_drills(
        drills, responder, out, report, tell_with_grade, repeats=repeats, read_only=read_only
    )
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
    outcomes = hold_drills(
        drills, responder, out, report, tell_with_grade, repeats=repeats, read_only=read_only, budget=budget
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
    (outcome,) = hold_drills(first, person, out, report, tell_without_names, read_only=read_only)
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
    (outcome,) = hold_drills(
        one,
        responder,
        out,
        report,
        tell_without_names,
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
    require_same_settings(out, drill_settings(agent.settings, read_only))
    paths.require_writable(out)

    def hold(draw: Draw, repeat: int) -> Outcome:
        responder = AgentResponder(agent, ResponderSandbox.ready(choice, agent.equipment, report))
        return drill_once(drills, draw, repeat, out, report, responder, read_only)

    return [partial(hold, *pending) for pending in not_yet_held(drills, out, agent.settings, repeats)]


def check_drills(drills: Drills, report: Reporter) -> Generator[tuple[Draw, list[Condition] | str]]:
    """For each check as it ends: how its responses were graded, or why that is not known."""
    report.total = sum(len(fairness.checks_for(draw.plan)) for draw in drills.draws)
    with (
        paths.temporary() as unused,
        drill_batch(drills, OperatorConfig(unused, drills.jobs, holds_drills=True), report) as batch,
    ):
        for draw in drills.draws:
            for name in fairness.checks_for(draw.plan):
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
