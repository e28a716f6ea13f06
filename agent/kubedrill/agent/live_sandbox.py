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
from kubedrill.cluster.clients import NODE_IMAGE
from kubedrill.cluster.images.layers import layer

_log = logging.getLogger(__name__)


def tools_folder(architecture: str, progress: tools.Progress) -> Path:
    """Where conda-forge's kubectl is not locked, kind's node image has one. There is then no helm."""
    locked = [
        name
        for name in (live.TOOLS, "helm")
        if tools.lock_file(name, tools.IMAGE_SUBDIRS[architecture]).exists()
    ]
    layers = [layer(name, architecture, progress) for name in locked]

    def build(folder: Path) -> None:
        for packed in layers:
            _extract(packed, folder)
        furnished = (folder / tools.PREFIX.lstrip("/")).rename(folder / live.TOOLS)
        if not (furnished / "bin/kubectl").exists():
            engine.export(
                NODE_IMAGE, architecture, packed := folder / "kubectl.tar", progress, "/usr/bin/kubectl"
            )
            _extract(packed, furnished / "bin")
            packed.unlink()
        live.furnish(furnished)

    own = sorted(path for path in live.OWN_PROGRAMS.iterdir() if path.is_file())
    name = tools.fingerprint(NODE_IMAGE, *(packed.name for packed in layers), *own)
    return tools.cached(f"sandbox/{name}", build) / live.TOOLS


def tools_for(choice: str, progress: tools.Progress) -> Path:
    """`choice` names a sandbox."""
    return tools_folder(engine.connect().architecture if choice == "docker" else "amd64", progress)


def _extract(packed: Path, folder: Path) -> None:
    with tarfile.open(packed) as tar:
        tar.extractall(folder, filter="tar")


@contextmanager
def open_live(
    choice: str, programs: Path, equipment: Equipment, ports: Iterable[int], variables: Mapping[str, str]
) -> Iterator[Sandbox]:
    """It reaches these ports of the host's loopback, beside the equipment's own hosts."""
    hosts = [*equipment.hosts, *(f"localhost:{port}" for port in ports)]
    with open_sandbox(_log.info, choice, replace(equipment, hosts=hosts)) as sandbox:
        yield live.Live(sandbox, programs, variables)
