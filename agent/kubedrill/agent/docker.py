"""The sandbox wherever Docker runs: a container for each command, over volumes that last for a workspace.

Nothing of the host is mounted, so the engine may be in a virtual machine or on another computer.
"""

import queue
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from docker import DockerClient
from docker.errors import APIError, DockerException, NotFound
from docker.models.containers import Container
from docker.types import LogConfig, Mount

from kubedrill.agent import transfer
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import HOME, HOSTNAME, NOBODY, PROGRAMS, CommandResult, Limits, missing
from kubedrill.agent.supervision import follow
from kubedrill.formats import process_tags
from kubedrill.formats.errors import KubedrillError

LABEL = "dev.kubedrill.sandbox"
# How long after its time limit a container ends by itself, should we have been killed meanwhile.
_GRACE_SECONDS = 30
_CONFINED: dict[str, Any] = {
    "use_config_proxy": False,
    "cap_drop": ["ALL"],
    "security_opt": ["no-new-privileges"],
    "read_only": True,
    "log_config": LogConfig(type="none"),
    "labels": {LABEL: process_tags.own_tag()},
}


def sweep(client: DockerClient) -> None:
    """Removes the containers of processes that were killed, and their volumes."""
    for container in client.containers.list(all=True, filters={"label": LABEL}, ignore_removed=True):
        if process_tags.has_died(container.labels[LABEL]):
            with suppress(APIError):  # Another run is removing it.
                container.remove(v=True, force=True)


class Docker:
    name = "Docker"

    def __init__(self, client: DockerClient, image: str, equipment: Equipment) -> None:
        self._client = client
        self._image = image
        self._equipment = equipment

    @contextmanager
    def workspace(self, snapshot: Path, programs: Sequence[Path] = ()) -> Iterator["_Workspace"]:
        try:
            with ExitStack() as cleanup:
                # It never runs. It owns the volumes, and files are copied in and out through it.
                holder = self._client.containers.create(
                    self._image,
                    "true",
                    mounts=[Mount(place, "", no_copy=True) for place in (HOME, PROGRAMS)],
                    network_mode="none",
                    labels=_CONFINED["labels"],
                )
                cleanup.callback(holder.remove, v=True, force=True)
                with transfer.packed(snapshot, [*self._equipment.programs, *programs]) as files:
                    holder.put_archive("/", files)
                yield _Workspace(self._client, self._image, holder, self._equipment)
        except DockerException as error:
            raise KubedrillError(f"the Docker sandbox failed: {error}") from error


class _Workspace:
    def __init__(self, client: DockerClient, image: str, holder: Container, equipment: Equipment) -> None:
        self._client = client
        self._image = image
        self._holder = holder
        self._equipment = equipment

    def run(self, command: str, stdin: bytes, limits: Limits, stop: threading.Event) -> CommandResult:
        with self._network(limits.seconds + _GRACE_SECONDS) as network:
            line = transfer.with_input(command, stdin, limits)
            return self._follow(self._create(line, limits, network), limits, stop)

    @contextmanager
    def _network(self, seconds: float) -> Iterator[dict[str, Any]]:
        """With hosts to reach, the agent shares the empty network of the gateway's inner side."""
        closed = {"network_mode": "none", "hostname": HOSTNAME}
        if not self._equipment.hosts:
            yield closed
            return
        with ExitStack() as cleanup:

            def start(side: str, **options: Any) -> Container:
                sleep = ["sleep", f"{seconds:.0f}"]
                container = self._client.containers.create(
                    self._image, sleep, user="0", **_CONFINED, **options
                )
                cleanup.callback(container.remove, v=True, force=True)
                container.start()
                code, output = container.exec_run(self._equipment.gateway(side, f"{PROGRAMS}/way"))
                if code:
                    raise KubedrillError(f"the sandbox's gateway did not start: {output!r}")
                return container

            outer = start("outside", network_mode="host", mounts=[Mount(PROGRAMS, "", no_copy=True)])
            yield {"network_mode": f"container:{start('inside', volumes_from=[outer.id], **closed).id}"}

    def _follow(self, container: Container, limits: Limits, stop: threading.Event) -> CommandResult:
        chunks: queue.Queue[bytes | None] = queue.Queue(maxsize=64)
        abandoned = threading.Event()

        def pump(stream: Iterator[bytes]) -> None:
            for chunk in stream:
                if not abandoned.is_set():
                    chunks.put(chunk)
            container.wait()
            chunks.put(None)

        def read(seconds: float) -> bytes | None:
            with suppress(queue.Empty):
                return chunks.get(timeout=seconds)
            return b""

        def out_of_memory() -> bool:
            container.reload()
            return bool(container.attrs["State"]["OOMKilled"])

        try:
            with closing(container.attach(stream=True)) as stream:
                container.start()
                began = time.monotonic()
                (pumping := threading.Thread(target=pump, args=[stream], daemon=True)).start()
                try:
                    output, limit_hit = follow(read, out_of_memory, limits, stop)
                finally:
                    abandoned.set()
                    with suppress(DockerException):  # It has ended already.
                        container.kill()
                    while pumping.is_alive():
                        read(0.01)
            return CommandResult(container.wait()["StatusCode"], output, time.monotonic() - began, limit_hit)
        finally:
            container.remove(force=True)

    def read(self, name: str, limit: int) -> bytes:
        try:
            chunks, _ = self._holder.get_archive(f"{HOME}/{name}", chunk_size=1 << 16)
        except NotFound as error:
            raise missing(name) from error
        with closing(chunks):  # type: ignore[type-var]
            return transfer.unpacked(name, chunks, limit)

    def _create(self, command: list[str], limits: Limits, network: dict[str, Any]) -> Container:
        volumes = {mount["Destination"]: mount["Name"] for mount in self._holder.attrs["Mounts"]}
        return self._client.containers.create(
            self._equipment.image or self._image,
            entrypoint=["timeout", "--signal=KILL", f"{limits.seconds + _GRACE_SECONDS:.0f}", *command],
            user=f"{NOBODY}:{NOBODY}",
            working_dir=HOME,
            environment=self._equipment.environment,
            mounts=[
                Mount(place, name, read_only=place != HOME, no_copy=True) for place, name in volumes.items()
            ],
            tmpfs={"/tmp": f"exec,mode=1777,size={limits.file_bytes}"},
            mem_limit=limits.memory_bytes,
            memswap_limit=limits.memory_bytes,
            pids_limit=limits.processes,
            **_CONFINED,
            **network,
        )
