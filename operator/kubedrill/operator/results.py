"""Copies results out of the operator's volume. Run as a program, this is the end within its pod."""

import io
import sys
import tarfile
import tempfile
from pathlib import Path

from kubedrill.cluster import execution
from kubedrill.cluster.kube import Kube
from kubedrill.formats import paths
from kubedrill.formats.entity import Entity
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.incident import IncidentFolder

NAMESPACE = "kubedrill-operator"
RESULTS = Path("/results")
_PARTS = ("incidents", "refused", "trials")


def fetch(kube: Kube, out: Path) -> list[Path]:
    """The folders that `out` did not have yet. Each appears whole or not at all."""
    pods = kube.listing("Pod", NAMESPACE, {"fieldSelector": "status.phase=Running"})["items"]
    if not (live := [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]):
        raise KubedrillError(
            f"no operator is running in {NAMESPACE}. `kubedrill cluster install --operator` starts one."
        )
    had = io.BytesIO("\n".join(_finished(out)).encode())
    with paths.staging(out) as staged, tempfile.TemporaryFile(dir=out) as stream:
        with execution.started(
            kube, Entity.of(live[0]), "operator", ["python", "-m", __name__], had
        ) as process:
            stream.writelines(process.chunks())
        stream.seek(0)
        with tarfile.open(fileobj=stream) as tar:
            tar.extractall(staged, filter="data")
        for name in (new := _finished(staged)):
            if name.startswith("incidents/"):
                IncidentFolder(staged / name).verified()
            paths.publish(staged / name, out / name)
    return [out / name for name in new]


def _finished(folder: Path) -> list[str]:
    found = (path for part in _PARTS for path in folder.glob(f"{part}/[!.]*"))
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _send() -> None:
    had = set(sys.stdin.read().splitlines())
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|gz") as tar:
        for name in _finished(RESULTS):
            if name not in had:
                tar.add(RESULTS / name, name)


if __name__ == "__main__":
    _send()
