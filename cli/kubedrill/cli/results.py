"""A run's results, in the terminal, as JSON and as a page."""

from collections import Counter
from itertools import groupby
from pathlib import Path

import jinja2
from rich.text import Text

from kubedrill.cli.terminal import out, plain
from kubedrill.formats import paths
from kubedrill.formats.trial import Results, trials_in
from kubedrill.scoring.summary import summarise


def publish_results(run: Path) -> None:
    """Both files are derived from the trials, and so are written anew each time."""
    results = summarise(trials_in(run))
    paths.replace_file(run / "results.json", results.model_dump_json(indent=2) + "\n")
    paths.replace_file(run / "report.html", html(results))
    show(results)
    out.print(plain(f"Saved in {run}"))


def html(results: Results) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(Path(__file__).with_name("report.html").read_text()).render(
        results=results
    )


def show(results: Results) -> None:
    for _, group in groupby(results.trials, key=lambda trial: (trial.agent, trial.incident)):
        trials = list(group)
        first = trials[0]
        about = f"  seed {first.seed}, incident {first.incident}"
        if len(results.agents) > 1:
            about += f", {_short(first.agent)}"
        out.print(Text.assemble((plain(first.scenario), "bold"), (plain(about), "dim")))
        out.print(plain(f"  truth   {', '.join(first.truth)}"))
        outcomes = Counter(
            (t.result.reason or ", ".join(t.answer) or "nothing", t.result.score) for t in trials
        )
        for (answer, score), count in outcomes.items():
            out.print(f"  answer  {_short(answer, 300)}")
            style = "green" if score == 1 else "yellow" if score else "red"
            out.print(
                Text.assemble(
                    "  score   ", (f"{score:.2f}", style), f" in {count} of {_some(len(trials), 'trial')}"
                )
            )
        out.print()
    for agent in results.agents:
        out.print(
            f"{_short(agent.agent)}: mean score {agent.mean_score:.2f}",
            "over",
            _some(agent.incidents, "incident"),
        )


def _short(text: str, length: int = 60) -> str:
    line = " ".join(text.split())
    return plain(line if len(line) <= length else f"{line[: length - 3]}...")


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
