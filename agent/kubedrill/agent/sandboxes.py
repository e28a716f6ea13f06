"""The table of sandboxes, and the choice among them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from kubedrill.agent.bubblewrap import open_bubblewrap
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import Sandbox
from kubedrill.cluster import engine, tools
from kubedrill.cluster.images.build import image_store, sandbox_root
from kubedrill.cluster.images.catalogue import WORKBENCH, reference, relocated
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plugins import Table


def _bubblewrap(equipment: Equipment, progress: tools.Progress) -> AbstractContextManager[Sandbox]:
    if equipment.image:
        raise BadInput("--image needs the Docker sandbox")
    if tools.host_subdir() != "linux-64":
        raise BadInput(f"the bubblewrap sandbox is for Linux x86_64, and this is {tools.system()}")
    return open_bubblewrap(sandbox_root(progress), equipment)


def _docker(equipment: Equipment, progress: tools.Progress) -> AbstractContextManager[Sandbox]:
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
    return nullcontext(Docker(docker.client, image, equipment))


SANDBOXES = Table[Callable[[Equipment, tools.Progress], AbstractContextManager[Sandbox]]](
    "kubedrill.sandboxes", "sandbox", {"bubblewrap": _bubblewrap, "docker": _docker}
)


def sandbox_name(choice: str, provider: str = "") -> str:
    """`auto` or a name in the table. Beside kind, Docker is known to work, so one engine does it all."""
    if (name := choice.strip().lower()) == "auto":
        return "docker" if provider == "kind" else name
    SANDBOXES[name]  # An unknown one is refused before any work starts.
    return name


@contextmanager
def open_sandbox(
    progress: tools.Progress, choice: str = "auto", equipment: Equipment | None = None
) -> Iterator[Sandbox]:
    """`auto` is bubblewrap, or Docker where that is not to be had."""
    lacks, chosen = [], sandbox_name(choice)
    with ExitStack() as cleanup:
        for name in ("bubblewrap", "docker") if chosen == "auto" else (chosen,):
            try:
                sandbox = cleanup.enter_context(SANDBOXES[name](equipment or Equipment(), progress))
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
