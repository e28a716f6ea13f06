"""What every source of clusters offers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from kubedrill.cluster.tools import Progress
from kubedrill.formats.documents import Json


@dataclass(frozen=True)
class Check:
    """One thing that the machine needs to have."""

    name: str
    passed: bool
    finding: str
    remedy: str = ""


@dataclass(frozen=True)
class Cluster:
    provider: str
    name: str
    kubeconfig: Path
    kubectl: Path


class Provider(Protocol):
    """A provider's cluster has DNS, enforces NetworkPolicy, binds claims, and can pull kubedrill's images."""

    name: str

    def checks(self) -> list[Check]:
        """What `start` needs of this machine. Changes nothing."""

    def start(self, *, keep: bool, progress: Progress) -> Cluster:
        """A cluster with ready nodes. Unless it is kept, it ends with this process, however that ends."""

    def kept(self) -> Cluster | None:
        """The running cluster that was started with `keep`."""

    def stop(self, cluster: Cluster) -> None:
        """Returns when nothing of the cluster is left."""

    def sweep(self) -> None:
        """Removes what clusters that were killed have left."""


def is_ready(node: Json) -> bool:
    return any(c["type"] == "Ready" and c["status"] == "True" for c in node["status"].get("conditions", []))
