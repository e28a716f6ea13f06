"""Commands that work from saved files, with no cluster."""

import threading
from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.terminal import counting, out, plain, progress
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput


def eval(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A set of incidents, or one.")],
    run: Annotated[
        Path, typer.Option("--out", metavar="RUN", help="Trials that are in it already are kept.")
    ],
    agent: options.Agent = "triage",
    repeats: options.Repeats = 3,
    time_limit: options.TimeLimit = 600,
    jobs: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Trials to run at once.")] = 1,
    sandbox_choice: options.Sandbox = options.SandboxChoice.auto,
) -> None:
    """Have an agent investigate saved incidents, and score it."""
    from concurrent.futures import ThreadPoolExecutor, as_completed

    from kubedrill.agent.agents import find_agent
    from kubedrill.cli.results import publish_results
    from kubedrill.formats.incident import incidents_in
    from kubedrill.operator.sandboxes import open_sandbox
    from kubedrill.operator.trial import run_trial

    chosen, incidents = find_agent(agent), incidents_in(folder)
    for incident in incidents:
        incident.verified()
    paths.require_writable(run)
    stop = threading.Event()
    with open_sandbox(progress, sandbox_choice) as sandbox, ThreadPoolExecutor(jobs) as pool:
        try:
            pending = [
                pool.submit(
                    run_trial,
                    incident,
                    chosen,
                    repeat,
                    sandbox=sandbox,
                    seconds=time_limit,
                    run=run,
                    stop=stop,
                )
                for incident in incidents
                for repeat in range(1, repeats + 1)
            ]
            with counting(len(pending), "trials") as counter:
                for done in as_completed(pending):
                    trial, _ = done.result()
                    progress(f"{trial.scenario}, seed {trial.seed}: scored {trial.result.score:.2f}")
                    counter.advance()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    publish_results(run)


def score(
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="An incident's ground_truth.yaml.")],
    answer: Annotated[Path, typer.Argument(metavar="ANSWER", help="An agent_output.json.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print an object.")] = False,
) -> None:
    """Score one answer: precision at full recall."""
    from kubedrill.formats.answer import parse_answer
    from kubedrill.formats.documents import read_bytes
    from kubedrill.formats.truth import load_truth
    from kubedrill.scoring.score import score as score_answer

    result = score_answer(load_truth(truth), parse_answer(read_bytes(answer), answer))
    if as_json:
        print(result.model_dump_json(indent=2))
        return
    out.print(f"score   {result.score:.2f}")
    for label, names in (("found", result.found), ("missed", result.missed), ("wrong", result.wrong)):
        for name in names:
            out.print(plain(f"{label:8}{name}"))


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders from `run` or `eval`.")],
    page: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Also write the results as an HTML page.")
    ] = None,
) -> None:
    """Show the results of finished runs."""
    from kubedrill.cli import results
    from kubedrill.formats.trial import trials_in
    from kubedrill.scoring.summary import summarise

    trials = []
    for run in dict.fromkeys(runs):
        if not (found := trials_in(run)):
            raise BadInput(f"{run} holds no trials. Name a folder that `run` or `eval` wrote to.")
        trials += found
    summary = summarise(trials)
    if page:
        paths.require_writable(page.parent)
        paths.replace_file(page, results.html(summary))
    results.show(summary)
