"""Writes results as `results.json`, `results.csv` and `report.html`, or as Markdown."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput
from kubedrill.formats.results import Results
from kubedrill.report.comment import comment
from kubedrill.report.page import page
from kubedrill.report.sheet import sheet
from kubedrill.scoring.agent_runs import AgentRun, load_agent_runs
from kubedrill.scoring.summary import summarise


def save_results(run: Path, agent_runs: Sequence[AgentRun] = ()) -> Results:
    """The files are derived from the trials, and so are written anew each time."""
    agent_runs = agent_runs or load_agent_runs([run])
    with suppress(OSError):
        (run / "unscored").rmdir()  # Only if no attempt is left in it.
    results = summarise(agent_runs)
    for name in ("results.json", "results.csv", "report.html"):
        write_results(run / name, results, agent_runs)
    return results


def write_results(file: Path, results: Results, agent_runs: Sequence[AgentRun]) -> None:
    if file.is_dir():
        raise BadInput(f"{file} is a folder. Name a file, such as {file / 'report.html'}.")
    paths.require_writable(file.parent)
    match file.suffix.lower():
        case ".json":
            text = results.model_dump_json(indent=2) + "\n"
        case ".csv":
            text = sheet(agent_runs)
        case ".md" | ".markdown":
            text = comment(results)
        case _:
            text = page(results, agent_runs)
    paths.replace_file(file, text)
