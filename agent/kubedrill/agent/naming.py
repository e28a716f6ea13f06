"""`--name`: what a report calls an agent. It changes nothing of what the agent does."""

from dataclasses import dataclass

from kubedrill.agent.abilities import is_priced, resumed
from kubedrill.agent.attempt import Agent, Assignment, NoAnswer
from kubedrill.agent.equipment import Equipment
from kubedrill.formats.names import checked_line
from kubedrill.formats.run import RunSettings


@dataclass(frozen=True)
class _NamedAgent:
    name: str
    settings: RunSettings
    equipment: Equipment
    agent: Agent

    @property
    def priced(self) -> bool:
        return is_priced(self.agent)

    def resuming(self, begun: RunSettings) -> Agent:
        return named(resumed(self.agent, begun), self.settings.name)

    def attempt(self, assignment: Assignment) -> bytes | NoAnswer:
        return self.agent.attempt(assignment)


def named(agent: Agent, name: str | None) -> Agent:
    if name is None:
        return agent
    settings = agent.settings.model_copy(update={"name": checked_line(name, "--name")})
    return _NamedAgent(agent.name, settings, agent.equipment, agent)
