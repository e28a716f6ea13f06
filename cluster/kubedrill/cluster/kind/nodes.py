"""The containers that are a kind cluster's nodes, whoever made it."""

import shlex
import subprocess
import tarfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kubedrill.cluster import clients, engine, tools
from kubedrill.cluster.kube import Kube
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput, KubedrillError

if TYPE_CHECKING:
    from docker.models.containers import Container

_LABEL = "io.x-k8s.kind.cluster"
# Both hooks come after a Service's address, or the resolver's, has been replaced by the real one.
_FENCE = """table ip fence
flush table ip fence
table ip fence {{
  chain forward {{
    type filter hook forward priority -10
    ip saddr {{ {pods} }} ip daddr != {{ {pods}, {nodes} }} ct direction original drop
  }}
  chain input {{
    type filter hook input priority -10
    ip saddr {{ {pods} }} ip daddr 127.0.0.0/8 reject
  }}
}}"""


def cluster_of(node: Json) -> str | None:
    """The kind cluster that a Node belongs to. Its provider ID is kind://docker/CLUSTER/NODE."""
    parts = node["spec"].get("providerID", "").split("/")
    return parts[3] if parts[0] == "kind:" else None


@dataclass(frozen=True)
class Nodes:
    docker: engine.Engine
    cluster: str

    @classmethod
    def of(cls, kube: Kube) -> Self:
        known = kube.items("Node")
        if not (cluster := cluster_of(known[0])):
            raise BadInput(
                "our registry can be added to a kind cluster only. For others, name yours with --registry."
            )
        nodes = cls(engine.connect(), cluster)
        if {c.name for c in nodes.containers()} != {node["metadata"]["name"] for node in known}:
            raise BadInput(
                f"the nodes of the kind cluster {cluster} do not run in the Docker engine that answers here"
            )
        return nodes

    def containers(self, *, stopped_too: bool = False) -> list["Container"]:
        with engine.reporting("list the nodes"):
            found = self.docker.client.containers.list(
                all=stopped_too, filters={"label": f"{_LABEL}={self.cluster}"}, ignore_removed=True
            )
        return [c for c in found if c.labels["io.x-k8s.kind.role"] != "external-load-balancer"]

    def each(self, task: str, work: Callable[["Container"], object], *, stopped_too: bool = False) -> None:
        with engine.reporting(task), ThreadPoolExecutor() as pool:
            list(pool.map(work, self.containers(stopped_too=stopped_too)))

    def run(self, script: str) -> None:
        def execute(container: "Container") -> None:
            code, printed = container.exec_run(["sh", "-c", script])
            if code:
                raise KubedrillError(f"`{script}` failed in {container.name}: {printed!r}")

        self.each("run a command in the nodes", execute)

    def copy(self, folder: Path, destination: str) -> None:
        def send(container: "Container") -> None:
            with archive.open("rb") as stream:
                container.put_archive("/", stream)

        self.run(f"rm -rf {destination}")
        with paths.staging(paths.cache()) as staged:
            with tarfile.TarFile(archive := staged / "files.tar", "w", copybufsize=1 << 20) as tar:
                tar.add(folder, destination, filter=lambda e: e.replace(mode=0o755, uid=0, gid=0, deep=False))
            self.each("copy files to the nodes", send)

    def fence(self, known: list[Json]) -> None:
        """Pods reach pods and nodes from now on, and neither the engine's machine nor its resolver."""
        pods = ", ".join(node["spec"]["podCIDR"] for node in known)
        addresses = (one for node in known for one in node["status"]["addresses"])
        nodes = ", ".join(one["address"] for one in addresses if one["type"] == "InternalIP")
        rules = _FENCE.format(pods=pods, nodes=nodes)
        self.run(f"echo {shlex.quote(rules)} | nft -f -")

    def load(self, archive: Path, progress: tools.Progress) -> None:
        self.kind("load", "image-archive", archive, progress=progress)

    def kind(self, *arguments: str | Path, progress: tools.Progress) -> None:
        environment = self.docker.environment() | {
            "KIND_EXPERIMENTAL_PROVIDER": "docker",
            "KIND_EXPERIMENTAL_DOCKER_NETWORK": self.cluster,
        }
        done = subprocess.run(
            [clients.kind(progress), *arguments, "--name", self.cluster],
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            _, _, cause = done.stderr.rpartition("ERROR: ")
            raise KubedrillError(f"kind could not {arguments[0]} the {arguments[1]}: {cause.strip()[:2000]}")
