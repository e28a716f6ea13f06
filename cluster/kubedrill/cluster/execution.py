"""A process in a pod's container, reached through the API."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from websocket import WebSocketException

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.provider import holds
from kubedrill.formats.application import StoreScript
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import KubedrillError

_STDIN, _STDOUT, _STDERR, _STATUS = range(4)


class Process:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def read(self, seconds: float) -> bytes | None:
        """What it prints to standard output within so many seconds, or None once it has ended."""
        chunk: bytes = self._connection.read_channel(_STDOUT, seconds)
        return chunk if chunk or self._connection.is_open() else None

    def chunks(self) -> Iterator[bytes]:
        """All of its output. Raises if it fails."""
        while (chunk := self.read(1)) is not None:
            yield chunk
        if self.exit_code():
            errors = self._connection.read_channel(_STDERR).decode(errors="replace").strip()
            raise KubedrillError(f"a command in the cluster failed: {errors[-500:]}")

    def exit_code(self) -> int:
        status = json.loads(self._connection.read_channel(_STATUS) or "{}")
        if status.get("reason") == "NonZeroExitCode":
            return int(status["details"]["causes"][0]["message"])
        if status.get("status") != "Success":
            raise ApiError(
                0, f"a command in the cluster broke off: {status.get('message', 'no reason given')}"
            )
        return 0


@contextmanager
def started(
    kube: Kube, pod: Entity, container: str, command: list[str], stdin: IO[bytes] | None = None
) -> Iterator[Process]:
    """Leaving the block closes the connection, which does not end the process."""
    try:
        connection = kube.execute(pod, container, command, stdin=stdin is not None)
        try:
            while stdin and (chunk := stdin.read(1 << 16)):
                connection.write_channel(_STDIN, chunk)
            if stdin is not None:  # A write to a process that has ended would reset the connection.
                connection.close_channel(_STDIN)
            yield Process(connection)
        finally:
            connection.close()
    except (WebSocketException, ConnectionError) as error:
        raise ApiError(0, f"cannot run a command in {pod}: {error}") from error


def output(
    kube: Kube, pod: Entity, container: str, command: list[str], stdin: IO[bytes] | None = None
) -> bytes:
    with started(kube, pod, container, command, stdin) as process:
        return b"".join(process.chunks())


def run_script(kube: Kube, namespace: str, wanted: StoreScript) -> str:
    for pod in kube.items("Pod", namespace):
        has_it = any(container["name"] == wanted.container for container in pod["spec"]["containers"])
        if has_it and holds(pod) and "deletionTimestamp" not in pod["metadata"]:
            return output(kube, Entity.of(pod), wanted.container, ["sh", "-c", wanted.script]).decode(
                errors="replace"
            )
    raise KubedrillError(f"no pod runs {wanted.container}")
