"""Commands that work from saved files, with no cluster."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.agent_options import MaxCost, with_agents
from kubedrill.cli.terminal import counting, out, progress, reporter
from kubedrill.formats.text import plain

if TYPE_CHECKING:
    from kubedrill.agent.attempt import Agent


@with_agents
def eval(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A set of incidents or of ITBench's scenarios, or one.")
    ],
    run: Annotated[
        Path, typer.Option("--out", metavar="RUN", help="Trials that are in it already are kept.")
    ],
    repeats: options.Repeats = 3,
    jobs: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Trials to run at once.")] = 1,
    sandbox: options.Sandbox = "auto",
    max_cost: MaxCost = None,
    *,
    agents: "list[Agent]",
) -> None:
    """Have an agent investigate saved incidents, and score it."""
    from kubedrill.cli.results import show_kept, show_saved
    from kubedrill.workflows.evaluating import evaluate_each

    with counting("trials") as report:
        done = evaluate_each(
            folder, run, report, agents=agents, repeats=repeats, jobs=jobs, sandbox=sandbox, max_cost=max_cost
        )
    show_saved(done.results, run)
    show_kept(sum(one.status == "answered" for one in done.outcomes), run)
    done.raise_for_failure()


def score(
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="A ground_truth.yaml, ours or ITBench's.")],
    answer: Annotated[Path, typer.Argument(metavar="ANSWER", help="An agent_output.json.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print an object.")] = False,
) -> None:
    """Score one answer: precision at full recall."""
    from kubedrill.formats.trial import ROLES
    from kubedrill.workflows.scoring import score_files

    result = score_files(truth, answer)
    for warning in filter(None, [*result.warnings, result.reason]):
        progress(f"warning: {warning}", "warning")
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
    """Score a run's saved answers, without the agent: again, or those of a set without truths."""
    from kubedrill.cli.results import show_saved
    from kubedrill.workflows import reporting

    show_saved(reporting.rescore(run, truths, reporter()), run)


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders from `run` or `eval`.")],
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--out", metavar="FILE", help="Also write a page, or a .md, .json or .csv file. Repeatable."
        ),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="OLD", help="Exit with 1 on a significant drop from this run, 3 if undecided."),
    ] = None,
    truths: Annotated[
        bool, typer.Option(help="Without: the standings alone, with nothing of any incident, to publish.")
    ] = True,
) -> None:
    """Show and compare the results of runs."""
    from kubedrill.cli.results import show
    from kubedrill.workflows.reporting import compare

    show(results := compare(runs, baseline, files or [], truths=truths))
    for file in files or []:
        progress(f"Wrote {file}")
    verdicts = {gate.verdict for gate in results.gates}
    raise typer.Exit(1 if "failed" in verdicts else 3 if "undecided" in verdicts else 0)
