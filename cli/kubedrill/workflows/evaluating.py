"""`eval`: having an agent investigate saved incidents. It needs no cluster."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from kubedrill.agent.attempt import Agent
from kubedrill.agent.sandboxes import open_sandbox, sandbox_name
from kubedrill.evaluation.claims import claimed
from kubedrill.evaluation.runs import complete_run, open_budget, record_run
from kubedrill.evaluation.snapshot_trials import key_of
from kubedrill.evaluation.trial import AnswerKept
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.progress import Reporter
from kubedrill.formats.saved import SavedIncident, load_incidents
from kubedrill.formats.trial import Trial
from kubedrill.report.files import save_results
from kubedrill.workflows.outcomes import Completed, Outcome
from kubedrill.workflows.several_agents import folder_for, in_turn, made_ready


def evaluate(
    folder: Path,
    out: Path,
    report: Reporter,
    *,
    agent: Agent,
    repeats: int,
    jobs: int,
    sandbox: str,
    max_cost: float | None,
) -> Completed:
    return evaluate_each(
        folder, out, report, agents=[agent], repeats=repeats, jobs=jobs, sandbox=sandbox, max_cost=max_cost
    )


def evaluate_each(
    incidents: Path | Sequence[SavedIncident],
    out: Path,
    report: Reporter,
    *,
    agents: Sequence[Agent],
    repeats: int,
    jobs: int,
    sandbox: str,
    max_cost: float | None,
    suite: str | None = None,
) -> Completed:
    choice = sandbox_name(sandbox)
    loaded = load_incidents(incidents, allow_withheld=True) if isinstance(incidents, Path) else incidents
    agents = made_ready(agents, out, max_cost)

    def work(agent: Agent, run: Path) -> Completed:
        return _complete(
            loaded, run, report, agent=agent, repeats=repeats, jobs=jobs, choice=choice, max_cost=max_cost
        )

    with ExitStack() as claims:
        for agent in agents:
            claims.enter_context(claimed(run := folder_for(agent, agents, out), agent.settings))
            record_run(run, agent, loaded, repeats, suite)
        return in_turn(agents, out, report, work)


def _complete(
    incidents: Sequence[SavedIncident],
    out: Path,
    report: Reporter,
    *,
    agent: Agent,
    repeats: int,
    jobs: int,
    choice: str,
    max_cost: float | None,
) -> Completed:
    budget = open_budget(out, agent, max_cost)
    outcomes: list[Outcome] = []
    report.total = planned = len(incidents) * repeats

    def note(incident: SavedIncident, result: Trial | KubedrillError) -> None:
        about = (incident.scenario, incident.seed)
        if isinstance(result, Trial):
            stored = key_of(incident, agent, result.repeat).folder(out)
            outcome = Outcome(*about, "scored", f"scored {result.result.score:.2f}", stored, result)
        elif isinstance(result, AnswerKept):
            outcome = Outcome(*about, "answered", "finished, and saved with no score", result.folder)
        else:
            outcome = Outcome(*about, "failed", f"unscored, {result}")
        outcomes.append(outcome)
        report.done += 1
        report(f"{outcome.label}: {outcome.message}", "warning" if outcome.status == "failed" else "info")

    with open_sandbox(report, choice, agent.equipment) as opened:
        report(f"Agents run in the {opened.name} sandbox")
        ending = complete_run(
            incidents, agent, run=out, sandbox=opened, repeats=repeats, jobs=jobs, budget=budget, report=note
        )
    finished = sum(outcome.status != "failed" for outcome in outcomes)
    can_score = not all(one.truth.withheld for one in incidents)
    has_failures = any(out.glob("unscored/*")) and not any(out.glob("answers/*"))
    results = (
        save_results(out) if any(one.trial for one in outcomes) or (can_score and has_failures) else None
    )
    failure = (f"stopped early: {ending}\n" if ending else "") + (
        f"{planned - finished} of {planned} trials are unscored. With the same --out, only they are tried."
    )
    return Completed(out, outcomes, results, failure if finished < planned else None)
