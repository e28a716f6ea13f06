"""`report.html`: one file, with no script and nothing to fetch. A link's fragment picks the page shown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.documents import load
from kubedrill.formats.overview import HISTORY_FILE, DrillHistory, Overview
from kubedrill.formats.results import Results
from kubedrill.formats.trial import ROLES, TRANSCRIPT_FILE, Trial, Unscored, read_stored
from kubedrill.report import charts, figures, topology
from kubedrill.report.plays import ShownPlay
from kubedrill.scoring.agent_runs import AgentRun
from kubedrill.scoring.old_overviews import up_to_date

# Transcripts and answers share this many bytes, so that a browser can open the report of any run.
_TEXT_BUDGET = 40_000_000


@dataclass
class IncidentPage:
    id: str
    scenario: str
    seed: int | None
    overview: Overview | None = None
    attempts: list[tuple[AgentRun, Path, Trial | Unscored]] = field(default_factory=list)
    trials: dict[str, list[Trial]] = field(default_factory=lambda: defaultdict(list))  # By agent.

    @property
    def has_drills(self) -> bool:
        return any(trial.drill for trials in self.trials.values() for trial in trials)

    def plays(self) -> list[ShownPlay]:
        """A drill that an earlier release held has no history, and so only its snapshot is shown."""
        drills = [
            ShownPlay.of_drill(
                f"{agent_run.name}, repeat {one.repeat}", load(DrillHistory, folder / HISTORY_FILE)
            )
            for agent_run, folder, one in self.attempts
            if isinstance(one, Trial) and one.drill and (folder / HISTORY_FILE).is_file()
        ]
        return drills or ([ShownPlay.of_snapshot(self.overview)] if self.overview else [])


def page(results: Results, agent_runs: Sequence[AgentRun]) -> str:
    by_name = {agent_run.name: agent_run for agent_run in agent_runs}
    # A page without truths is never given the runs, so no template can show anything of them.
    pages = _incident_pages(
        [by_name[standing.agent] for standing in results.agents] if results.truths else []
    )
    allowance = _TEXT_BUDGET // max(1, sum(len(shown.attempts) for shown in pages))
    agents = {(one.agent, one.run and one.run.settings.model_dump_json()) for one in agent_runs}

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # What a macro returns is a subclass, and has been through this already.
        finalize=lambda value: figures.without_codes(value) if type(value) is str else value,
    )
    environment.globals |= {
        "write": figures,
        "charts": charts,
        "topology": topology,
        "ROLES": ROLES,
        "answer_in": lambda folder: _excerpt(folder, ANSWER_FILE, allowance // 4),
        "transcript_in": lambda folder: _excerpt(folder, TRANSCRIPT_FILE, allowance * 3 // 4),
    }
    return environment.get_template("report.html").render(results=results, agents=len(agents), pages=pages)


def _incident_pages(agent_runs: Sequence[AgentRun]) -> list[IncidentPage]:
    pages: dict[str, IncidentPage] = {}
    for agent_run in agent_runs:
        attempts: dict[Path, Trial | Unscored] = {**agent_run.trials, **agent_run.failures}
        for folder, one in attempts.items():
            shown = pages.setdefault(one.incident, IncidentPage(one.incident, one.scenario, one.seed))
            if not shown.overview and (stored := agent_run.overviews.get(one.incident)):
                shown.overview = up_to_date(stored, folder.parents[1])
            shown.attempts.append((agent_run, folder, one))
            if isinstance(one, Trial):
                shown.trials[agent_run.name].append(one)
    return sorted(pages.values(), key=lambda shown: (shown.scenario, shown.seed or 0, shown.id))


def _excerpt(folder: Path, name: str, limit: int) -> str:
    try:
        content = read_stored(folder, name)
    except FileNotFoundError:
        return ""
    if len(content) > limit:
        gap = f"\n[{len(content) - limit} bytes left out: see {folder.name}/{name}]\n"
        content = content[: limit // 2] + gap.encode() + content[-limit // 2 :]
    return content.decode(errors="replace")
