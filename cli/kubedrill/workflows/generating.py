"""`generate`, `prove` and `run`: playing scenarios and certifying their incidents."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kubedrill.agent.attempt import Agent
from kubedrill.agent.sandboxes import open_sandbox, sandbox_name
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.pacing import default_jobs
from kubedrill.cluster.provider import Provider
from kubedrill.evaluation.claims import claimed
from kubedrill.evaluation.growing_run import GrowingRun
from kubedrill.evaluation.runs import has_begun, open_budget
from kubedrill.formats import paths
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.progress import Reporter
from kubedrill.formats.run import load_run, run_folders
from kubedrill.formats.saved import SavedIncident, certified
from kubedrill.formats.suite import find_suite
from kubedrill.operator.batch import open_batch
from kubedrill.operator.config import OperatorConfig
from kubedrill.planning.draws import Draw
from kubedrill.planning.selection import Selection, select
from kubedrill.report.files import save_results
from kubedrill.report.findings import finding_in, save_findings
from kubedrill.workflows.connection import connected, outcome_of, provider_for, tell
from kubedrill.workflows.evaluating import evaluate_each
from kubedrill.workflows.outcomes import Completed, Outcome
from kubedrill.workflows.several_agents import folder_for, made_ready

_DRY_SEEDS = 30


def generate(
    selection: Selection, cluster: ClusterOptions, out: Path, report: Reporter, *, jobs: int | None
) -> Completed:
    return _certify(
        select(selection, report, cluster_decoys=cluster.cluster_wide), cluster, out, report, jobs
    )


def prove(
    selection: Selection,
    cluster: ClusterOptions,
    out: Path,
    report: Reporter,
    *,
    jobs: int | None,
    plays: int,
) -> Completed:
    """Draws a scenario's plan for many seeds, and plays the first few."""
    many = replace(selection, count=max(plays, _DRY_SEEDS))
    draws = select(many, report, cluster_decoys=cluster.cluster_wide)
    report(f"It gives a plan for each of {len(draws)} seeds")
    return _certify(draws[:plays], cluster, out, report, jobs) if plays else Completed(out, [])


def run(
    selection: Selection,
    cluster: ClusterOptions,
    out: Path,
    report: Reporter,
    *,
    jobs: int | None,
    agents: Sequence[Agent],
    repeats: int,
    sandbox: str,
    max_cost: float | None,
) -> Completed:
    """One agent tries each incident as soon as that is certified. Several take turns once all are."""
    draws = select(selection, report, cluster_decoys=cluster.cluster_wide)
    suite = None if selection.suite is None else find_suite(selection.suite).name
    agents = made_ready(agents, out, max_cost)
    provider = provider_for(cluster, draws)
    paths.require_writable(out)
    choice, config = (
        sandbox_name(sandbox, provider.name),
        OperatorConfig(out, jobs or default_jobs(provider.name)),
    )
    if [folder_for(agent, agents, out) for agent in agents] == [out]:
        (agent,) = agents
        with claimed(out, agent.settings), open_sandbox(report, choice, agent.equipment) as opened:
            growing, budget = GrowingRun(out, agent, repeats, suite), open_budget(out, agent, max_cost)
            report(f"Agents run in the {opened.name} sandbox")
            done = _play(
                provider, draws, replace(config, sandbox=opened, agent=agent, budget=budget), report, growing
            )
        if not any(outcome.trial for outcome in done.outcomes):
            return done
        growing.record()
        return replace(done, results=save_results(out))

    for agent in agents:
        with open_sandbox(report, choice, agent.equipment):
            pass  # If it cannot be opened, that shows now, and not after an hour's play.
    played = _play(provider, draws, config, report)
    if not (incidents := _incidents_of(played)):
        return played
    tried = evaluate_each(
        incidents,
        out,
        report,
        agents=agents,
        repeats=repeats,
        jobs=1,
        sandbox=choice,
        max_cost=max_cost,
        suite=suite,
    )
    failure = "\n".join(filter(None, [played.failure, tried.failure])) or None
    return replace(tried, outcomes=played.outcomes + tried.outcomes, failure=failure)


def _incidents_of(played: Completed) -> list[SavedIncident]:
    """Those just certified, and those that a run in the folder has already."""
    ids = {one.folder.name for one in played.outcomes if one.folder and one.status == "certified"}
    for run in filter(None, map(load_run, filter(has_begun, run_folders(played.folder)))):
        ids |= run.incidents.keys()
    return [certified(IncidentFolder(played.folder / "incidents" / name)) for name in sorted(ids)]


def _certify(
    draws: Sequence[Draw], cluster: ClusterOptions, out: Path, report: Reporter, jobs: int | None
) -> Completed:
    provider = provider_for(cluster, draws)
    paths.require_writable(out)
    return _play(provider, draws, OperatorConfig(out, jobs or default_jobs(provider.name)), report)


def _play(
    provider: Provider,
    draws: Sequence[Draw],
    config: OperatorConfig,
    report: Reporter,
    growing: GrowingRun | None = None,
) -> Completed:
    outcomes, report.total = [], len(draws)
    with connected(provider, report, draws) as kube, open_batch(kube, config) as batch:
        for draw in draws:
            batch.add("Incident", draw, draw.spec)
        for update in batch.updates():
            if update.is_final:
                outcomes.append(outcome_of(update, config.out))
                report.done += update.kind == "Incident"
            tell(report, update)
            if update.phase == "Certified" and growing and (agent := config.agent):
                growing.add(update.draw.id)
                spec = {"incident": update.name, "agent": agent.name, "timeLimit": agent.settings.time_limit}
                for repeat in range(1, growing.repeats + 1):
                    batch.add("Trial", update.draw, spec | {"repeat": repeat})
    _report_findings(outcomes, config.out, report)
    return Completed(config.out, outcomes, failure=_failure(outcomes))


def _report_findings(outcomes: list[Outcome], out: Path, report: Reporter) -> None:
    refused = [one.folder for one in outcomes if one.status == "refused" and one.folder]
    findings = list(filter(None, map(finding_in, refused)))
    for one in findings:
        verdict = "hurt users without a lasting page" if one.hurt_users else "was withstood"
        report(f"finding: {one.label}, {verdict}. {one.sentence}", "warning" if one.hurt_users else "success")
    if findings:
        report(f"The findings are in {save_findings(out)}")


def _failure(outcomes: list[Outcome]) -> str | None:
    if all(outcome.status == "skipped" for outcome in outcomes):
        return "every scenario was skipped. `kubedrill cluster install --add` can meet some needs."
    lines = [
        f"\n  {outcome.label}: {outcome.message}" + (f" (see {outcome.folder})" if outcome.folder else "")
        for outcome in outcomes
        if outcome.status in ("refused", "failed")
    ]
    return f"not all of the work succeeded:{''.join(lines)}" if lines else None
