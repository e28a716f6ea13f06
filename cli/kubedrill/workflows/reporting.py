"""`report` and `rescore`: the results of runs that are there already."""

from collections.abc import Sequence
from pathlib import Path

from kubedrill.evaluation import rescoring
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.results import Results
from kubedrill.report.files import save_results, write_results
from kubedrill.scoring.agent_runs import load_agent_runs
from kubedrill.scoring.gate import gate
from kubedrill.scoring.summary import summarise


def compare(runs: Sequence[Path], baseline: Path | None, files: Sequence[Path]) -> Results:
    """With a baseline, the results hold a gate for each agent. They are written to `files` too."""
    agent_runs, gates = load_agent_runs([*runs, *filter(None, [baseline])]), []
    if baseline:
        old, *others = [one for one in agent_runs if one.folder.samefile(baseline)]
        if others:
            raise BadInput(f"{baseline} holds the trials of several agents, and a baseline is one agent's")
        gates = [gate(one, old) for one in agent_runs if any(map(one.folder.samefile, runs))]
    results = summarise(agent_runs, gates)
    for file in files:
        write_results(file, results, agent_runs)
    return results


def rescore(run: Path, truths: Path | None, report: Reporter) -> Results:
    agent_runs, changed = rescoring.rescore(run, truths)
    report(f"rescored {sum(len(one.trials) for one in agent_runs)} trials, of which {changed} changed")
    return save_results(run, agent_runs)
