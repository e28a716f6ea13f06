"""The in-cluster operator's sandbox: a Job for each trial, in a namespace that is closed to all traffic.

The pod mounts nothing of the operator's and has no credentials. It is sent the snapshot through the API.
"""

import secrets
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from kubedrill.agent import sandbox, transfer
from kubedrill.agent.sandbox import HOME, CommandResult, Limits
from kubedrill.agent.supervision import follow
from kubedrill.cluster import execution, manifests, monitoring, ownership
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.waiting import stretched, ticks
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import BadInput, KubedrillError

NAMESPACE = "kubedrill-trials"
_PROGRAM = Path(__file__).with_name("in_job.py")
_GRACE_SECONDS = 10


class OpenNetwork(KubedrillError):
    """An agent's pod could reach another pod."""


class Jobs:
    name = "Job"

    def __init__(self, kube: Kube, registry: str) -> None:
        self._kube = kube
        self._registry = registry

    def sweep(self) -> None:
        self._kube.delete_all("Job", NAMESPACE)

    @contextmanager
    def workspace(self, snapshot: Path, programs: Sequence[Path] = ()) -> Iterator["_Workspace"]:
        name = f"trial-{secrets.token_hex(4)}"
        (job,) = manifests.render(
            "operator/job.yaml", self._registry, name=name, sandbox=sandbox, limits=Limits()
        )
        self._kube.create(ownership.owned(job))
        try:
            pod = self._running(name, "initContainerStatuses")
            with transfer.packed(snapshot, programs) as files:
                execution.output(self._kube, pod, "loader", _program("unpack"), files)
            self._running(name, "containerStatuses")
            self._require_closed(pod)
            yield _Workspace(self._kube, pod)
        finally:
            self._kube.delete(Entity.of(job))

    def _running(self, job: str, containers: str) -> Entity:
        for _ in ticks(stretched(manifests.READY_SECONDS), 0.3):
            for pod in self._kube.items("Pod", NAMESPACE, f"batch.kubernetes.io/job-name={job}"):
                if "running" in _state(pod, containers):
                    return Entity.of(pod)
        raise KubedrillError(f"the trial's pod did not start{manifests.last_warnings(self._kube, NAMESPACE)}")

    def _require_closed(self, pod: Entity) -> None:
        """A failure to connect proves something only where we ourselves can."""
        with socket.create_connection(
            (f"otel-collector.{monitoring.NAMESPACE}", 4318), timeout=10
        ) as control:
            address, port = control.getpeername()[:2]
        if execution.output(self._kube, pod, "agent", _program("reach", address, str(port))):
            raise OpenNetwork(
                "the trial's network cannot be closed: its pod reached another, although a NetworkPolicy "
                "forbids that. Enforce policies here, or fetch the incident and use `kubedrill eval`."
            )


class _Workspace:
    def __init__(self, kube: Kube, pod: Entity) -> None:
        self._kube = kube
        self._pod = pod

    def run(self, command: str, stdin: bytes, limits: Limits, stop: threading.Event) -> CommandResult:
        began = time.monotonic()
        # The second step ends what the agent left running, which would hold its output open.
        ending = '"$@" & wait $!; code=$?; kill -KILL -1 2>/dev/null; exit $code'
        line = ["bash", "-c", ending, "bash", *transfer.with_input(command, stdin, limits)]
        with execution.started(self._kube, self._pod, "agent", line) as process:
            output, limit_hit = follow(process.read, lambda: False, limits, stop)
            code = 137 if limit_hit else process.exit_code()
        if limit_hit:
            execution.output(self._kube, self._pod, "agent", ["bash", "-c", "kill -KILL -1; true"])
        return CommandResult(code, output, time.monotonic() - began, limit_hit)

    def read(self, name: str, limit: int) -> bytes:
        try:
            with execution.started(
                self._kube, self._pod, "agent", _program("pack", f"{HOME}/{name}")
            ) as process:
                chunks = (chunk for chunk in process.chunks() if chunk)
                if not (first := next(chunks, None)):
                    raise sandbox.missing(name)
                return transfer.unpacked(name, chain([first], chunks), limit)
        except BadInput:
            raise
        except KubedrillError as error:
            if self._ran_out_of_memory():
                raise BadInput("the agent ran out of memory, which ended its pod") from error
            raise

    def _ran_out_of_memory(self) -> bool:
        """Under cgroup v2 the kernel ends the whole container. Its status says so a moment later."""
        for _ in ticks(_GRACE_SECONDS, 0.5):
            pod = self._kube.get("Pod", self._pod.name, NAMESPACE) or {"status": {}}
            if ended := _state(pod, "containerStatuses").get("terminated"):
                return bool(ended.get("reason") == "OOMKilled")
        return False


def _program(*arguments: str) -> list[str]:
    return ["python3", "-I", "-c", _PROGRAM.read_text(), *arguments]


def _state(pod: Json, containers: str) -> Json:
    state: Json = pod["status"].get(containers, [{"state": {}}])[0]["state"]
    return state
