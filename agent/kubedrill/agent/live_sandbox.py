"""Opens a sandbox that has kubectl, helm, curl and promql, for a drill or for a snapshot that is served."""

import logging
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from kubedrill.agent import live
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import Sandbox
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.cluster import engine, tools
from kubedrill.cluster.images.layers import layer
from kubedrill.formats.errors import BadInput

_log = logging.getLogger(__name__)


def has_tools(architecture: str) -> bool:
    return tools.lock_file(live.TOOLS, tools.IMAGE_SUBDIRS[architecture]).exists()


def tools_folder(architecture: str, progress: tools.Progress) -> Path:
    layers = [layer(name, architecture, progress) for name in (live.TOOLS, "helm")]

    def build(folder: Path) -> None:
        for packed in layers:
            with tarfile.open(packed) as tar:
                tar.extractall(folder, filter="tar")
        live.furnish((folder / tools.PREFIX.lstrip("/")).rename(folder / live.TOOLS))

    own = sorted(path for path in live.OWN_PROGRAMS.iterdir() if path.is_file())
    name = tools.fingerprint(*(packed.name for packed in layers), *own)
    return tools.cached(f"sandbox/{name}", build) / live.TOOLS


def tools_for(choice: str, progress: tools.Progress, otherwise: str) -> Path:
    """`choice` names a sandbox. `otherwise` ends the refusal where it can have no kubectl."""
    architecture = engine.connect().architecture if choice == "docker" else "amd64"
    if not has_tools(architecture):
        raise BadInput(f"the sandbox has no kubectl on {architecture}, so {otherwise}")
    return tools_folder(architecture, progress)


@contextmanager
def open_live(
    choice: str, programs: Path, equipment: Equipment, ports: Iterable[int], variables: Mapping[str, str]
) -> Iterator[Sandbox]:
    """It reaches these ports of the host's loopback, beside the equipment's own hosts."""
    hosts = [*equipment.hosts, *(f"localhost:{port}" for port in ports)]
    with open_sandbox(_log.info, choice, replace(equipment, hosts=hosts)) as sandbox:
        yield live.Live(sandbox, programs, variables)
