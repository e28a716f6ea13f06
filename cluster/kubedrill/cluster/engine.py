"""The user's Docker engine: finding it, and moving images in and out of it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kubedrill.cluster.images.store import Store
from kubedrill.cluster.tools import Progress
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput, KubedrillError

if TYPE_CHECKING:
    from docker import DockerClient

# Below the home folder: Docker Desktop's on macOS and on Linux, and Colima's.
SOCKETS = (
    ".docker/run/docker.sock",
    ".docker/desktop/docker.sock",
    ".colima/default/docker.sock",
    ".config/colima/default/docker.sock",
)
_TRANSFER_SECONDS = 900
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


@dataclass(frozen=True)
class Engine:
    client: "DockerClient"
    socket: str | None  # None where the docker command would find this engine by itself.
    version: str
    architecture: str
    memory: int
    kernel: str = ""

    @property
    def address(self) -> str:
        return self.socket or _named() or "the current context"

    def require(self, image: str, architecture: str | None, progress: Progress) -> str:
        """The ID of an image, which is pulled unless the engine has it. None is for any architecture."""
        import docker

        with reporting(f"pull {image} for {architecture or self.architecture}"):
            with suppress(docker.errors.ImageNotFound):
                if architecture in (None, (found := self.client.images.get(image)).attrs["Architecture"]):
                    return str(found.id)
            progress(f"Pulling {image.partition('@')[0]}")
            return str(self.client.images.pull(image, platform=architecture and f"linux/{architecture}").id)

    def environment(self) -> dict[str, str]:
        """In which the docker command, and so kind, uses this engine."""
        return {**os.environ, **({"DOCKER_HOST": self.socket} if self.socket else {})}

    def load(self, store: Store, registry: str) -> list[str]:
        with tempfile.TemporaryFile(dir=paths.cache()) as archive, reporting("load the images"):
            names = store.archive(archive, registry)
            archive.seek(0)
            self.client.images.load(archive)
        return names


def connect() -> Engine:
    """The engine of DOCKER_HOST or DOCKER_CONTEXT; without those, the first that answers."""
    import docker

    named = _named()
    found = [] if named else [f"unix://{path}" for name in SOCKETS if (path := Path.home() / name).exists()]
    failures = []
    for socket in (None, *found):
        try:
            client = docker.DockerClient(socket, timeout=10) if socket else docker.from_env(timeout=10)
            about = client.info()
        except (docker.errors.DockerException, OSError) as error:
            failures.append(f"{socket or named or 'the current context'} ({_root_cause(error)})")
            continue
        client.api.timeout = _TRANSFER_SECONDS
        architecture = _ARCHITECTURES.get(about["Architecture"], about["Architecture"])
        return Engine(
            client,
            socket,
            about["ServerVersion"],
            architecture,
            about["MemTotal"],
            about.get("KernelVersion", ""),
        )
    raise BadInput(
        f"no Docker engine answers at {' or '.join(failures)}\n"
        "Start Docker, Docker Desktop or Colima, and let this user reach its socket."
    )


@contextmanager
def reporting(task: str) -> Iterator[None]:
    import docker

    try:
        yield
    except docker.errors.DockerException as error:
        raise KubedrillError(f"Docker could not {task}: {getattr(error, 'explanation', error)}") from error


def export(image: str, architecture: str, archive: Path, progress: Progress, only: str | None = None) -> None:
    """Pulls an image and writes its files as a tar, or `only` that one. No container is ever started."""
    engine = connect()
    pulled = engine.require(image, architecture, progress)
    with reporting(f"export {image}"):
        container = engine.client.containers.create(pulled, "true", platform=f"linux/{architecture}")
        try:
            with archive.open("wb") as stream:
                stream.writelines(container.get_archive(only)[0] if only else container.export())  # type: ignore[arg-type]
        finally:
            container.remove(v=True)


def push(store: Store, registry: str, progress: Progress) -> None:
    """With the credentials of `docker login`."""
    progress(f"Pushing the images to {registry}")
    engine = connect()
    names = engine.load(store, registry)
    with reporting(f"push to {registry}"):
        try:
            for name in names:
                for line in engine.client.images.push(name, stream=True, decode=True):
                    if "error" in line:
                        raise KubedrillError(f"could not push {name}: {line['error']}")
        finally:
            for name in names:
                engine.client.images.remove(name)


def _named() -> str | None:
    return os.environ.get("DOCKER_HOST") or os.environ.get("DOCKER_CONTEXT")


def _root_cause(error: BaseException) -> str:
    while error.__context__:
        error = error.__context__
    return getattr(error, "strerror", None) or str(error)
