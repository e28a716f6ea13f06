"""Commands that work from saved files, with no cluster."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.agent_options import MaxCost, with_agent
from kubedrill.cli.terminal import counting, out, plain, progress
from kubedrill.formats.errors import BadInput, KubedrillError

if TYPE_CHECKING:
    from kubedrill.agent.attempt import Agent


@with_agent
def eval(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A set of incidents or of ITBench's scenarios, or one.")
    ],
    run: Annotated[
        Path, typer.Option("--out", metavar="RUN", help="Trials that are in it already are kept.")
    ],
    repeats: options.Repeats = 3,
    jobs: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Trials to run at once.")] = 1,
    sandbox_choice: options.Sandbox = options.SandboxChoice.auto,
    max_cost: MaxCost = None,
    *,
    agent: "Agent",
) -> None:
    """Have an agent investigate saved incidents, and score it."""
    from kubedrill.cli.results import publish_results
    from kubedrill.formats.saved import SavedIncident, load_incidents
    from kubedrill.formats.trial import Trial
    from kubedrill.operator.evaluation import evaluate, open_budget, record_run
    from kubedrill.operator.sandboxes import open_sandbox

    incidents, budget = load_incidents(folder), open_budget(run, agent, max_cost)
    record_run(run, agent, incidents, repeats)
    planned, scored = len(incidents) * repeats, []
    with (
        open_sandbox(progress, sandbox_choice, agent.equipment) as sandbox,
        counting(planned, "trials") as counter,
    ):

        def tell(incident: SavedIncident, outcome: Trial | KubedrillError) -> None:
            label = incident.scenario + (f", seed {incident.seed}" if incident.record else "")
            if isinstance(outcome, Trial):
                scored.append(outcome)
                progress(f"{label}: scored {outcome.result.score:.2f}")
            else:
                progress(f"{label}: unscored, {outcome}", "yellow")
            counter.advance()

        ending = evaluate(
            incidents, agent, run=run, sandbox=sandbox, repeats=repeats, jobs=jobs, budget=budget, report=tell
        )
    if scored or any(run.glob("unscored/*")):
        publish_results(run)
    if len(scored) < planned:
        raise KubedrillError(
            (f"stopped early: {ending}\n" if ending else "")
            + f"{planned - len(scored)} of {planned} trials are unscored. "
            "With the same --out, only they are tried."
        )


def score(
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="A ground_truth.yaml, ours or ITBench's.")],
    answer: Annotated[Path, typer.Argument(metavar="ANSWER", help="An agent_output.json.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print an object.")] = False,
) -> None:
    """Score one answer: precision at full recall."""
    from kubedrill.formats.documents import read_bytes
    from kubedrill.formats.incident import IncidentFolder
    from kubedrill.formats.trial import ROLES
    from kubedrill.formats.truth import load_truth
    from kubedrill.scoring.overview import survey
    from kubedrill.scoring.score import Scorer

    known, content, ours = load_truth(truth), read_bytes(answer), IncidentFolder(truth.parent).snapshot
    _, result = Scorer(known, survey(ours if ours.is_dir() else truth.parent)[0]).score_file(content, answer)
    for warning in filter(None, [*result.warnings, result.reason]):
        progress(f"warning: {warning}", "yellow")
    if as_json:
        print(result.model_dump_json(indent=2, ensure_ascii=True))
        return
    lines = [("score", f"{result.score:.2f}"), *([("reason", result.reason)] if result.reason else [])]
    lines += [("found", name) for name in result.found] + [("missed", name) for name in result.missed]
    lines += [("wrong", f"{v.name}: {ROLES[v.role]}") for v in result.verdicts if v.role != "root"]
    for label, text in lines:
        out.print(plain(f"{label:8}{text}"))


def rescore(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A folder from `run` or `eval`.")],
    truths: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Read the truths anew from this set. Default: the run's copies."),
    ] = None,
) -> None:
    """Score a run's saved answers again, without the agent."""
    from kubedrill.cli.results import publish_entries
    from kubedrill.operator import rescoring

    entries, changed = rescoring.rescore(run, truths)
    progress(f"rescored {sum(len(entry.trials) for entry in entries)} trials, of which {changed} changed")
    publish_entries(run, entries)


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders from `run` or `eval`.")],
    files: Annotated[
        list[Path] | None,
        typer.Option("--out", metavar="FILE", help="Also write a page, or a .json or .csv file. Repeatable."),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="OLD", help="Exit with 1 on a significant drop from this run, 3 if undecided."),
    ] = None,
) -> None:
    """Show and compare the results of runs."""
    from kubedrill.cli import results
    from kubedrill.scoring.entries import entries_of
    from kubedrill.scoring.gate import gate
    from kubedrill.scoring.summary import summarise

    entries, gates = entries_of([*runs, *filter(None, [baseline])]), []
    if baseline:
        old, *others = [entry for entry in entries if entry.folder.samefile(baseline)]
        if others:
            raise BadInput(f"{baseline} holds the trials of several agents, and a baseline is one agent's")
        gates = [gate(entry, old) for entry in entries if any(map(entry.folder.samefile, runs))]
    summary = summarise(entries, gates)
    for file in files or []:
        results.write(file, summary, entries)
    results.show(summary)
    verdicts = {one.verdict for one in gates}
    raise typer.Exit(1 if "failed" in verdicts else 3 if "undecided" in verdicts else 0)
