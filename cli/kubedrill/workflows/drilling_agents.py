"""`drill --agent`, once or several times. A repair uses an incident up, so each agent has its own plays."""

from collections.abc import Sequence
from pathlib import Path

from kubedrill.agent.attempt import Agent
from kubedrill.formats.progress import Reporter
from kubedrill.workflows import drilling
from kubedrill.workflows.drill_batch import Drills
from kubedrill.workflows.outcomes import Completed
from kubedrill.workflows.several_agents import in_turn, made_ready


def drill_each(
    drills: Drills,
    out: Path,
    report: Reporter,
    *,
    agents: Sequence[Agent],
    read_only: bool,
    repeats: int,
    sandbox: str,
    max_cost: float | None,
) -> Completed:
    def work(agent: Agent, run: Path) -> Completed:
        return drilling.drill_agent(
            drills,
            run,
            report,
            agent=agent,
            read_only=read_only,
            repeats=repeats,
            sandbox=sandbox,
            max_cost=max_cost,
        )

    agents = made_ready(agents, out, max_cost, "read-only" if read_only else "repair")
    return in_turn(agents, out, report, work)
