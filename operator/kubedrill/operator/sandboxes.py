"""Chooses a sandbox on this machine, and gives it its tools."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from kubedrill.agent.bubblewrap import open_bubblewrap
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster import engine, tools
from kubedrill.cluster.images.build import image_store, sandbox_root
from kubedrill.cluster.images.catalogue import WORKBENCH, reference, relocated
from kubedrill.formats.errors import BadInput


@contextmanager
def open_sandbox(
    progress: tools.Progress, choice: str = "auto", equipment: Equipment | None = None
) -> Iterator[Sandbox]:
    """`auto` is bubblewrap, or Docker where that is not to be had."""
    lacks, equipment = [], equipment or Equipment()
    with ExitStack() as cleanup:
        for name in ("bubblewrap", "docker") if choice == "auto" else (choice,):
            try:
                sandbox = (
                    _docker(progress, equipment)
                    if name == "docker"
                    else _bubblewrap(cleanup, progress, equipment)
                )
                break
            except BadInput as error:
                lacks.append(str(error))
        else:
            raise BadInput("\n".join(lacks))
        yield sandbox


def image_id(name: str) -> str:
    """A run records this, since a tag may come to mean another image."""
    from docker.errors import DockerException

    try:
        return str(engine.connect().client.images.get(name).id)
    except DockerException as error:
        raise BadInput(f"Docker has no image {name}. Pull or build it first.") from error


def _bubblewrap(cleanup: ExitStack, progress: tools.Progress, equipment: Equipment) -> Sandbox:
    if equipment.image:
        raise BadInput("--image needs the Docker sandbox")
    if tools.host_subdir() != "linux-64":
        raise BadInput(f"the bubblewrap sandbox is for Linux x86_64, and this is {tools.system()}")
    return cleanup.enter_context(open_bubblewrap(sandbox_root(progress), equipment))


def _docker(progress: tools.Progress, equipment: Equipment) -> Sandbox:
    from kubedrill.agent.docker import Docker, sweep

    docker = engine.connect()
    store = image_store(docker.architecture, progress, only=[WORKBENCH])
    registry = f"kubedrill.internal/{store.edition}"
    image = relocated(reference(WORKBENCH), registry)
    with engine.reporting("list its containers and images"):
        sweep(docker.client)
        loaded = docker.client.images.list(image)
    if not loaded:
        docker.load(store, registry)
    return Docker(docker.client, image, equipment)
