"""Chooses a sandbox on this machine, and gives it its tools."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from kubedrill.agent.bubblewrap import open_bubblewrap
from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster import engine, tools
from kubedrill.cluster.images.build import image_store, sandbox_root
from kubedrill.cluster.images.catalogue import WORKBENCH, reference, relocated
from kubedrill.formats.errors import BadInput


@contextmanager
def open_sandbox(progress: tools.Progress, choice: str = "auto") -> Iterator[Sandbox]:
    """`auto` is bubblewrap, or Docker where that is not to be had."""
    lacks = []
    with ExitStack() as cleanup:
        for name in ("bubblewrap", "docker") if choice == "auto" else (choice,):
            try:
                sandbox = _docker(progress) if name == "docker" else _bubblewrap(cleanup, progress)
                break
            except BadInput as error:
                lacks.append(str(error))
        else:
            raise BadInput("\n".join(lacks))
        yield sandbox


def _bubblewrap(cleanup: ExitStack, progress: tools.Progress) -> Sandbox:
    if tools.host_subdir() != "linux-64":
        raise BadInput(f"the bubblewrap sandbox is for Linux x86_64, and this is {tools.system()}")
    return cleanup.enter_context(open_bubblewrap(sandbox_root(progress)))


def _docker(progress: tools.Progress) -> Sandbox:
    from kubedrill.agent.docker import Docker

    docker = engine.connect()
    store = image_store(docker.architecture, progress, only=[WORKBENCH])
    registry = f"kubedrill.internal/{store.edition}"
    image = relocated(reference(WORKBENCH), registry)
    with engine.reporting("list its images"):
        loaded = docker.client.images.list(image)
    if not loaded:
        docker.load(store, registry)
    return Docker(docker.client, image)
