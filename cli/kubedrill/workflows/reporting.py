"""`report` and `rescore`: the results of runs that are there already."""

from collections.abc import Sequence
from pathlib import Path

from kubedrill.evaluation import rescoring
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.results import Results
from kubedrill.formats.run import run_folders
from kubedrill.formats.text import some
from kubedrill.report.files import save_results, write_results
from kubedrill.scoring.agent_runs import AgentRun, load_agent_runs
from kubedrill.scoring.gate import gate
from kubedrill.scoring.publishing import summarise_without_truths, with_public_names
from kubedrill.scoring.summary import summarise


def compare(
    runs: Sequence[Path], baseline: Path | None, files: Sequence[Path], *, truths: bool = True
) -> Results:
    """With a baseline, the results hold a gate for each agent. They are written to `files` too."""
    if not truths and (sheets := [file for file in files if file.suffix.lower() == ".csv"]):
        raise BadInput(
            f"{sheets[0]} would have a row for each trial. With --no-truths, write a page, Markdown or JSON."
        )
    agent_runs, gates = load_agent_runs([*runs, *filter(None, [baseline])], pooled=not baseline), []
    agent_runs = agent_runs if truths else with_public_names(agent_runs)
    if baseline:
        old, *others = _within([baseline], agent_runs)
        if others:
            raise BadInput(f"{baseline} holds the trials of several agents, and a baseline is one agent's")
        gates = [gate(one, old) for one in _within(runs, agent_runs)]
    results = (summarise if truths else summarise_without_truths)(agent_runs, gates)
    for file in files:
        write_results(file, results, agent_runs)
    return results


def rescore(run: Path, truths: Path | None, report: Reporter) -> Results:
    done = rescoring.rescore(run, truths)
    if done.new:
        report(f"scored {some(done.new, 'saved answer')}")
        report(f"{run} now holds the truths. To publish its results, use `report --no-truths`.", "warning")
    if again := sum(len(one.trials) for one in done.agent_runs) - done.new:
        report(f"rescored {again} trials, of which {done.changed} changed")
    for folder in {one.folder for one in done.agent_runs} - {run}:
        save_results(folder)
    return save_results(run, done.agent_runs)


def _within(runs: Sequence[Path], agent_runs: Sequence[AgentRun]) -> list[AgentRun]:
    folders = {folder.resolve() for run in runs for folder in run_folders(run)}
    return [one for one in agent_runs if one.folder.resolve() in folders]
