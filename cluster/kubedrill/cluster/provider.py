"""What every source of clusters offers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from kubedrill.cluster.kube import ApiError, Kube
from kubedrill.cluster.tools import Progress
from kubedrill.formats.documents import Json


@dataclass(frozen=True)
class Prerequisite:
    """One thing that the machine needs to have."""

    name: str
    passed: bool
    finding: str
    remedy: str = ""
    warns: bool = False  # It has passed, but narrowly enough that its remedy is worth showing.

    @classmethod
    def failed(cls, name: str, error: Exception) -> "Prerequisite":
        """From an error whose first line says what is wrong, and whose others say what to do."""
        finding, _, remedy = str(error).partition("\n")
        return cls(name, False, finding, remedy)


@dataclass(frozen=True)
class Cluster:
    provider: str
    name: str
    registry: str  # Where its nodes pull kubedrill's images from.
    kubeconfig: Path | None = None  # None for a cluster of the user's, whose context is `name`.
    kubectl: Path | None = None

    @property
    def is_ours(self) -> bool:
        return self.kubeconfig is not None

    def connect(self) -> Kube:
        return Kube(self.kubeconfig, None if self.is_ours else self.name)


class Provider(Protocol):
    """A provider's cluster has DNS and can pull kubedrill's images. What else it can do is probed."""

    name: str

    def checks(self) -> list[Prerequisite]:
        """What `start` needs of this machine. Changes nothing."""

    def start(self, *, keep: bool, progress: Progress) -> Cluster:
        """A cluster with ready nodes. One that we made ends with this process, unless it is kept."""

    def kept(self) -> Cluster | None:
        """The running cluster that was started with `keep`."""

    def stop(self, cluster: Cluster) -> None:
        """Returns when nothing is left of a cluster that we made."""

    def sweep(self) -> None:
        """Removes what clusters that were killed have left."""


def holds(item: Json, condition: str = "Ready") -> bool:
    conditions = item.get("status", {}).get("conditions") or []
    return any(entry["type"] == condition and entry["status"] == "True" for entry in conditions)


def unready_nodes(kube: Kube, count: int) -> str | None:
    """A node is ready a moment before its taint for not being so is lifted."""
    try:
        nodes = kube.items("Node")
    except ApiError as error:
        return str(error)
    ready = [
        node
        for node in nodes
        if holds(node) and not any(t["key"].endswith("/not-ready") for t in node["spec"].get("taints", []))
    ]
    return "its nodes are not ready" if len(ready) < count else None
