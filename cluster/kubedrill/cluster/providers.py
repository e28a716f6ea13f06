"""The providers that make clusters on this machine."""

from kubedrill.cluster import tools
from kubedrill.cluster.embedded import requirements
from kubedrill.cluster.embedded.provider import Embedded
from kubedrill.cluster.kind.provider import Kind
from kubedrill.cluster.provider import Cluster, Provider
from kubedrill.formats.errors import KubedrillError


def local() -> list[Provider]:
    return [Kind(), Embedded()]


def holding() -> Provider | None:
    """The one whose cluster `cluster up` has left running."""
    return next((provider for provider in local() if provider.kept()), None)


def kept() -> Cluster:
    if not (cluster := next(filter(None, (provider.kept() for provider in local())), None)):
        raise KubedrillError("no cluster is up. Start one with `kubedrill cluster up`.")
    return cluster


def automatic() -> Provider:
    """The kept cluster's; else kind where Docker answers or nothing else could run; else the embedded one."""
    kind, embedded = local()
    return holding() or (
        kind if kind.checks()[0].passed or tools.system() != requirements.SYSTEM else embedded
    )
