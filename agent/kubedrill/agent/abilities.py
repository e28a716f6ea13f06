"""What some agents offer beyond the protocol, and what holds for those that do not."""

from typing import Protocol, runtime_checkable

from kubedrill.agent.attempt import Agent
from kubedrill.formats.run import RunSettings


@runtime_checkable
class _Resumable(Protocol):
    def resuming(self, begun: RunSettings) -> Agent: ...


def resumed(agent: Agent, begun: RunSettings) -> Agent:
    """The agent with the defaults of the release that began its run, where those have changed since."""
    return agent.resuming(begun) if isinstance(agent, _Resumable) else agent


def is_priced(agent: Agent) -> bool:
    """An endpoint does not say what it charges. A command may, so that shows only once it has run."""
    return bool(getattr(agent, "priced", agent.settings.price or not agent.settings.base_url))
