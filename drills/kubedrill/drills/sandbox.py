"""The sandbox in which an agent or a runbook answers a page. It has kubectl, curl and promql."""

import logging
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from kubedrill.agent import live
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import Sandbox
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.cluster import engine, tools
from kubedrill.cluster.images.layers import layer
from kubedrill.drills.session import Session
from kubedrill.formats.errors import BadInput

_log = logging.getLogger(__name__)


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
class ResponderSandbox:
    """A kind of sandbox that is known to work here, with a responder's tools."""

    choice: str
    programs: Path

    @classmethod
    def ready(cls, choice: str, equipment: Equipment, progress: tools.Progress) -> "ResponderSandbox":
        with open_sandbox(progress, choice, equipment) as sandbox:
            choice = sandbox.name.lower() if choice == "auto" else choice
        architecture = engine.connect().architecture if choice == "docker" else "amd64"
        if not has_tools(architecture):
            raise BadInput(f"the sandbox has no kubectl on {architecture}, so only a person can drill here")
        return cls(choice, tools_folder(architecture, progress))

    @contextmanager
    def opened(self, session: Session, equipment: Equipment, *ports: int) -> Iterator[Sandbox]:
        hosts = [*equipment.hosts, *(f"localhost:{port}" for port in (*session.ports, *ports))]
        with open_sandbox(_log.info, self.choice, replace(equipment, hosts=hosts)) as sandbox:
            yield live.Live(sandbox, self.programs, session.variables)
