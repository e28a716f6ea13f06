"""`eval`: having an agent investigate saved incidents. It needs no cluster."""

from pathlib import Path

from kubedrill.agent.attempt import Agent
from kubedrill.agent.sandboxes import open_sandbox, sandbox_name
from kubedrill.evaluation.runs import complete_run, open_budget, record_run
from kubedrill.evaluation.snapshot_trials import key_of
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.progress import Reporter
from kubedrill.formats.saved import SavedIncident, load_incidents
from kubedrill.formats.trial import Trial
from kubedrill.report.files import save_results
from kubedrill.workflows.outcomes import Completed, Outcome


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
    choice, incidents, budget = (
        sandbox_name(sandbox),
        load_incidents(folder),
        open_budget(out, agent, max_cost),
    )
    record_run(out, agent, incidents, repeats)
    outcomes: list[Outcome] = []
    report.total = planned = len(incidents) * repeats

    def note(incident: SavedIncident, result: Trial | KubedrillError) -> None:
        about = (incident.scenario, incident.seed)
        if isinstance(result, Trial):
            stored = key_of(incident, agent, result.repeat).folder(out)
            outcome = Outcome(*about, "scored", f"scored {result.result.score:.2f}", stored, result)
        else:
            outcome = Outcome(*about, "failed", f"unscored, {result}")
        outcomes.append(outcome)
        report.done += 1
        report(f"{outcome.label}: {outcome.message}", "info" if outcome.trial else "warning")

    with open_sandbox(report, choice, agent.equipment) as opened:
        report(f"Agents run in the {opened.name} sandbox")
        ending = complete_run(
            incidents, agent, run=out, sandbox=opened, repeats=repeats, jobs=jobs, budget=budget, report=note
        )
    scored = sum(bool(outcome.trial) for outcome in outcomes)
    results = save_results(out) if scored or any(out.glob("unscored/*")) else None
    failure = (f"stopped early: {ending}\n" if ending else "") + (
        f"{planned - scored} of {planned} trials are unscored. With the same --out, only they are tried."
    )
    return Completed(out, outcomes, results, failure if scored < planned else None)
