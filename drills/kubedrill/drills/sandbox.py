"""The sandbox in which an agent or a runbook answers a page. It has kubectl, curl and promql."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from kubedrill.agent.equipment import Equipment
from kubedrill.agent.live_sandbox import open_live, tools_for
from kubedrill.agent.sandbox import Sandbox
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.cluster import tools
from kubedrill.drills.session import Session


@dataclass(frozen=True)
class ResponderSandbox:
    """A kind of sandbox that is known to work here, with a responder's tools."""

    choice: str
    programs: Path

    @classmethod
    def ready(cls, choice: str, equipment: Equipment, progress: tools.Progress) -> "ResponderSandbox":
        with open_sandbox(progress, choice, equipment) as sandbox:
            choice = sandbox.name.lower() if choice == "auto" else choice
        return cls(choice, tools_for(choice, progress))

    def opened(self, session: Session, equipment: Equipment, *ports: int) -> AbstractContextManager[Sandbox]:
        return open_live(self.choice, self.programs, equipment, (*session.ports, *ports), session.variables)
