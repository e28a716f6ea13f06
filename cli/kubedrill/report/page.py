"""`report.html`: one file, with no script and nothing to fetch. A link's fragment picks the page shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.overview import Overview
from kubedrill.formats.results import Results
from kubedrill.formats.trial import ROLES, TRANSCRIPT_FILE, Trial, Unscored, read_stored
from kubedrill.report import charts, figures
from kubedrill.scoring.agent_runs import AgentRun
from kubedrill.scoring.matching import Matcher

# Transcripts and answers share this many bytes, so that a browser can open the report of any run.
_TEXT_BUDGET = 40_000_000


@dataclass
class IncidentPage:
    id: str
    scenario: str
    seed: int | None
    overview: Overview | None
    attempts: list[tuple[str, Path, Trial | Unscored]] = field(default_factory=list)


def page(results: Results, agent_runs: Sequence[AgentRun]) -> str:
    by_name = {agent_run.name: agent_run for agent_run in agent_runs}
    # A page without truths is never given the runs, so no template can show anything of them.
    ranked = [by_name[standing.agent] for standing in results.agents] if results.truths else []
    pages: dict[str, IncidentPage] = {}
    for agent_run in ranked:
        attempts: dict[Path, Trial | Unscored] = {**agent_run.trials, **agent_run.failures}
        for folder, one in attempts.items():
            shown = pages.setdefault(one.incident, IncidentPage(one.incident, one.scenario, one.seed, None))
            shown.overview = shown.overview or agent_run.overviews.get(one.incident)
            shown.attempts.append((agent_run.name, folder, one))
    allowance = _TEXT_BUDGET // max(1, sum(len(shown.attempts) for shown in pages.values()))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "write": figures,
        "charts": charts,
        "Matcher": Matcher,
        "ROLES": ROLES,
        "answer_in": lambda folder: _excerpt(folder, ANSWER_FILE, allowance // 4),
        "transcript_in": lambda folder: _excerpt(folder, TRANSCRIPT_FILE, allowance * 3 // 4),
    }
    ordered = sorted(pages.values(), key=lambda shown: (shown.scenario, shown.seed or 0, shown.id))
    return environment.get_template("report.html").render(results=results, agent_runs=ranked, pages=ordered)


def _excerpt(folder: Path, name: str, limit: int) -> str:
    try:
        content = read_stored(folder, name)
    except FileNotFoundError:
        return ""
    if len(content) > limit:
        gap = f"\n[{len(content) - limit} bytes left out: see {folder.name}/{name}]\n"
        content = content[: limit // 2] + gap.encode() + content[-limit // 2 :]
    return content.decode(errors="replace")
