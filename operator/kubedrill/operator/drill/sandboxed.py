"""The sandbox in which agents and runbooks answer a page, and an agent as a responder."""

import tarfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from kubedrill.agent import agents, live
from kubedrill.agent.attempt import Agent, Assignment
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster import engine, tools
from kubedrill.cluster.images.layers import layer
from kubedrill.cluster.manifests import render_text
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import Settings
from kubedrill.operator.drill.holding import Held
from kubedrill.operator.drill.responder import Response
from kubedrill.operator.journal import FolderJournal
from kubedrill.operator.sandboxes import open_sandbox


def has_tools(architecture: str) -> bool:
    return tools.lock_file(live.TOOLS, tools.IMAGE_SUBDIRS[architecture]).exists()


def tools_folder(architecture: str, progress: tools.Progress) -> Path:
    packed = layer(live.TOOLS, architecture, progress)

    def build(folder: Path) -> None:
        with tarfile.open(packed) as tar:
            tar.extractall(folder, filter="tar")
        live.furnish((folder / tools.PREFIX.lstrip("/")).rename(folder / live.TOOLS))

    own = sorted(path for path in live.OWN_PROGRAMS.iterdir() if path.is_file())
    return tools.cached(f"sandbox/{tools.fingerprint(packed.name, *own)}", build) / live.TOOLS


@dataclass(frozen=True)
class Workshop:
    """A kind of sandbox that is known to work here, with a responder's tools."""

    choice: str
    programs: Path

    @classmethod
    def ready(cls, choice: str, equipment: Equipment, progress: tools.Progress) -> "Workshop":
        with open_sandbox(progress, choice, equipment) as sandbox:
            choice = sandbox.name.lower()
        architecture = engine.connect().architecture if choice == "docker" else "amd64"
        if not has_tools(architecture):
            raise BadInput(f"the sandbox has no kubectl on {architecture}, so only a person can drill here")
        return cls(choice, tools_folder(architecture, progress))

    @contextmanager
    def opened(self, held: Held, equipment: Equipment, *ports: int) -> Iterator[Sandbox]:
        hosts = [*equipment.hosts, *(f"localhost:{port}" for port in (*held.ports, *ports))]
        with open_sandbox(held.venue.progress, self.choice, replace(equipment, hosts=hosts)) as sandbox:
            yield live.Live(sandbox, self.programs, held.variables)


@dataclass(frozen=True)
class AgentResponder:
    agent: Agent
    workshop: Workshop

    @property
    def settings(self) -> Settings:
        return self.agent.settings

    def respond(self, held: Held, journal: FolderJournal) -> Response:
        page = {"namespace": held.plan.namespace, "alerts": held.alerts, "read_only": held.read_only}
        briefing = render_text(agents.PROMPTS / "page.md", **page)
        with self.workshop.opened(held, self.agent.equipment) as sandbox:
            seconds = self.settings.time_limit
            answer = self.agent.attempt(
                Assignment(held.home, sandbox, seconds, journal, held.venue.stop, briefing)
            )
        return Response(answer, time.time() if isinstance(answer, bytes) else None)
