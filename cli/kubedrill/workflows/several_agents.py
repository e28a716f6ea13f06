"""Several agents on the same incidents. A run is one agent's, so each has its own within the one --out."""

from collections.abc import Callable, Sequence
from pathlib import Path

from kubedrill.agent.abilities import resumed
from kubedrill.agent.attempt import Agent
from kubedrill.evaluation.runs import has_begun, open_budget, require_same_settings
from kubedrill.formats.progress import Reporter
from kubedrill.formats.run import BY_AGENT, agent_label, load_run, run_folders
from kubedrill.report.figures import line
from kubedrill.report.files import save_results
from kubedrill.workflows.outcomes import Completed


def folder_for(agent: Agent, agents: Sequence[Agent], out: Path) -> Path:
    """An agent goes on where it began, whoever is named beside it this time."""
    if has_begun(out) and (begun := load_run(out)) and begun.settings.agent == agent.name:
        return out
    own = out / BY_AGENT / agent_label(agent.name)
    return own if len(agents) > 1 or (out / BY_AGENT).is_dir() else out


def made_ready(
    agents: Sequence[Agent], out: Path, max_cost: float | None, drill: str | None = None
) -> list[Agent]:
    """Each as its run has it. A mistake about the last shows here, before the first has spent anything."""
    ready = []
    for given in agents:
        given.equipment.require_outside(out)
        folder = folder_for(given, agents, out)
        begun = load_run(folder) if has_begun(folder) else None
        ready.append(agent := resumed(given, begun.settings) if begun else given)
        require_same_settings(folder, agent.settings.model_copy(update={"drill": drill}))
        open_budget(folder, agent, max_cost)
    return ready


def in_turn(
    agents: Sequence[Agent], out: Path, report: Reporter, work: Callable[[Agent, Path], Completed]
) -> Completed:
    """One whose trials fail does not hold up the next. The results are of every agent in `out`."""
    parts = []
    for number, agent in enumerate(agents, 1):
        name, report.done = line(agent.settings.name or agent.name, 60), 0
        if len(agents) > 1:
            report(f"Agent {number} of {len(agents)}: {name}")
        parts.append((name, work(agent, folder_for(agent, agents, out))))
    if len(run_folders(out)) == 1:
        return parts[0][1]
    return Completed(
        out,
        [outcome for _, part in parts for outcome in part.outcomes],
        save_results(out) if any(part.results for _, part in parts) else None,
        "\n".join(f"{name}: {part.failure}" for name, part in parts if part.failure) or None,
    )
