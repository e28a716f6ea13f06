"""The cluster that a command's options choose, and the connection to it."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kubedrill.cli import options
from kubedrill.cli.grouping import with_group
from kubedrill.cli.options import ClusterChoice
from kubedrill.cli.terminal import progress
from kubedrill.formats.errors import BadInput

if TYPE_CHECKING:
    from kubedrill.cluster.kube import Kube
    from kubedrill.cluster.provider import Provider
    from kubedrill.operator.planning.draws import Draw

_REGISTRY = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+|[\w-]+(?=:))(:\d+)?(/[a-z0-9]+([._-]+[a-z0-9]+)*)*")


@dataclass(frozen=True)
class Target:
    choice: ClusterChoice = ClusterChoice.auto
    node_image: str | None = None
    nodes: int | None = None
    context: str | None = None
    registry: str | None = None
    own_registry: bool = False
    allow_cluster_wide: bool = False

    @property
    def cluster_wide(self) -> bool:
        """Whether an incident may change objects that have no namespace."""
        return self.allow_cluster_wide or not self.context

    def provider(self) -> "Provider":
        """One that has passed its checks."""
        provider = self.unchecked()
        if failed := [check for check in provider.checks() if not check.passed]:
            lacks = "".join(f"\n  {check.name}: {check.finding}; {check.remedy}" for check in failed)
            raise BadInput(f"--cluster {provider.name} cannot be used here:{lacks}")
        return provider

    def unchecked(self) -> "Provider":
        from kubedrill.cluster import providers
        from kubedrill.cluster.embedded.provider import Embedded
        from kubedrill.cluster.kind.provider import Kind
        from kubedrill.cluster.kubeconfig import Kubeconfig

        match self._meant():
            case ClusterChoice.kubeconfig:
                if not self.context:
                    raise BadInput(
                        "name the cluster with --context NAME: your current context is never assumed"
                    )
                return Kubeconfig(self.context, self._checked_registry(), own_registry=self.own_registry)
            case ClusterChoice.kind:
                return Kind(self.node_image, self.nodes)
            case ClusterChoice.embedded:
                return Embedded()
        return providers.automatic()

    def _meant(self) -> ClusterChoice:
        """An option of one provider's chooses that provider."""
        meant = self.choice
        for option, value, owner in (
            ("--context", self.context, ClusterChoice.kubeconfig),
            ("--registry", self.registry, ClusterChoice.kubeconfig),
            ("--node-image", self.node_image, ClusterChoice.kind),
            ("--nodes", self.nodes, ClusterChoice.kind),
        ):
            if value == "":
                raise BadInput(f"{option} is empty")
            if value is not None:
                if meant not in (ClusterChoice.auto, owner):
                    raise BadInput(f"{option} is for --cluster {owner}, not for --cluster {meant}")
                meant = owner
        return meant

    def _checked_registry(self) -> str | None:
        from kubedrill.operator.installation import require_neutral

        if self.registry is None:
            return None
        if self.own_registry:
            raise BadInput("give either --registry or --add registry")
        registry = re.sub("^https?://", "", self.registry.strip()).rstrip("/")
        if not _REGISTRY.fullmatch(registry):
            raise BadInput(f"--registry should be HOST[:PORT][/lower-case/path], but is {self.registry!r}")
        require_neutral(registry)
        return registry


def _chosen(
    cluster: options.Cluster = ClusterChoice.auto,
    node_image: options.NodeImage = None,
    nodes: options.Nodes = None,
    context: options.Context = None,
    registry: options.Registry = None,
    allow_cluster_wide: options.AllowClusterWide = False,
) -> Target:
    return Target(cluster, node_image, nodes, context, registry, allow_cluster_wide=allow_cluster_wide)


def with_target(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces the command's parameter `target` by the options that choose a cluster."""
    return with_group(command, "target", inspect.signature(_chosen).parameters, _chosen)


@contextmanager
def connected(provider: "Provider", draws: Sequence["Draw"] = ()) -> Iterator["Kube"]:
    """A cluster that is prepared for these. One that is made for this block ends with it."""
    from kubedrill.operator.hosting import host
    from kubedrill.operator.installation import prepare
    from kubedrill.operator.sweeping import sweep

    if kept := provider.kept():
        progress(f"Using the {kept.provider} cluster that is up")
    cluster = kept or provider.start(keep=False, progress=progress)
    try:
        kube = cluster.connect()
        prepare(kube, cluster, progress)
        sweep(kube, progress)
        host(kube, (draw.plan for draw in draws))
        yield kube
    finally:
        if cluster.is_ours and not kept:
            progress("Stopping the cluster")
            provider.stop(cluster)


def existing(context: str | None) -> "Kube":
    """The cluster of that context, or else the one from `cluster up`, as it is."""
    from kubedrill.cluster import providers
    from kubedrill.cluster.kube import Kube

    if context is None:
        return providers.kept().connect()
    Target(context=context).provider()
    return Kube(context=context)
