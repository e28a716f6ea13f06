"""`generate`, `prove` and `run`: playing scenarios and certifying their incidents."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kubedrill.agent.attempt import Agent
from kubedrill.agent.sandboxes import open_sandbox, sandbox_name
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.pacing import default_jobs
from kubedrill.cluster.provider import Provider
from kubedrill.evaluation.runs import GrowingRun, open_budget
from kubedrill.formats import paths
from kubedrill.formats.progress import Reporter
from kubedrill.operator.batch import open_batch
from kubedrill.operator.config import OperatorConfig
from kubedrill.planning.draws import Draw
from kubedrill.planning.selection import Selection, select
from kubedrill.report.files import save_results
from kubedrill.workflows.connection import connected, outcome_of, provider_for, tell
from kubedrill.workflows.outcomes import Completed, Outcome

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
    return _certify(draws[:plays], cluster, out, report, jobs)


def run(
    selection: Selection,
    cluster: ClusterOptions,
    out: Path,
    report: Reporter,
    *,
    jobs: int | None,
    agent: Agent,
    repeats: int,
    sandbox: str,
    max_cost: float | None,
) -> Completed:
    """Generates, and has the agent try each incident as soon as that is certified."""
    draws = select(selection, report, cluster_decoys=cluster.cluster_wide)
    growing, budget = GrowingRun(out, agent, repeats), open_budget(out, agent, max_cost)
    provider = provider_for(cluster, draws)
    paths.require_writable(out)
    with open_sandbox(report, sandbox_name(sandbox, provider.name), agent.equipment) as opened:
        report(f"Agents run in the {opened.name} sandbox")
        config = OperatorConfig(
            out, jobs or default_jobs(provider.name), sandbox=opened, agent=agent, budget=budget
        )
        done = _play(provider, draws, config, report, growing)
    if not any(outcome.trial for outcome in done.outcomes):
        return done
    growing.record()
    return replace(done, results=save_results(out))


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
    return Completed(config.out, outcomes, failure=_failure(outcomes))


def _failure(outcomes: list[Outcome]) -> str | None:
    if all(outcome.status == "skipped" for outcome in outcomes):
        return "every scenario was skipped. `kubedrill cluster install --add` can meet some needs."
    lines = [
        f"\n  {outcome.label}: {outcome.message}" + (f" (see {outcome.folder})" if outcome.folder else "")
        for outcome in outcomes
        if outcome.status in ("refused", "failed")
    ]
    return f"not all of the work succeeded:{''.join(lines)}" if lines else None
