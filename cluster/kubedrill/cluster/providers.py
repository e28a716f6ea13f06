"""The table of cluster providers, and the choice among them."""

from collections.abc import Callable

from kubedrill.cluster import tools
from kubedrill.cluster.embedded import requirements
from kubedrill.cluster.embedded.provider import Embedded
from kubedrill.cluster.kind.provider import Kind
from kubedrill.cluster.kubeconfig import Kubeconfig
from kubedrill.cluster.options import DEFAULTS, ClusterOptions
from kubedrill.cluster.provider import Cluster, Provider
from kubedrill.cluster.waiting import stretched
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.plugins import Table

PROVIDERS = Table[Callable[[ClusterOptions], Provider]](
    "kubedrill.providers", "cluster provider", {"kind": Kind, "embedded": Embedded, "kubeconfig": Kubeconfig}
)
# No traffic can leave the clusters of these, which a team's application and a drill both rely on.
ISOLATED = ("kind", "embedded")


def choose(options: ClusterOptions) -> Provider:
    name = _name(options)
    return automatic() if name == "auto" else PROVIDERS[name](options)


def usable(options: ClusterOptions) -> Provider:
    """The chosen one, once this machine has been found to have all that it needs."""
    provider = choose(options)
    stretched(0)  # A factor that cannot be read is refused before anything starts.
    if failed := [check for check in provider.checks() if not check.passed]:
        lacks = "".join(f"\n  {check.name}: {check.finding}; {check.remedy}" for check in failed)
        raise BadInput(f"--cluster {provider.name} cannot be used here:{lacks}")
    return provider


def local() -> list[Provider]:
    """Those that start and stop clusters."""
    return [PROVIDERS[name](DEFAULTS) for name in PROVIDERS.names() if name != Kubeconfig.name]


def holding() -> Provider | None:
    """The one whose cluster `cluster up` has left running."""
    return next((provider for provider in local() if provider.kept()), None)


def kept() -> Cluster:
    if not (cluster := next(filter(None, (provider.kept() for provider in local())), None)):
        raise KubedrillError("no cluster is up. Start one with `kubedrill cluster up`.")
    return cluster


def automatic() -> Provider:
    """The kept cluster's; else kind where Docker answers or nothing else could run; else the embedded one."""
    kind = Kind()
    return holding() or (
        kind if kind.checks()[0].passed or tools.system() != requirements.SYSTEM else Embedded()
    )


def _name(options: ClusterOptions) -> str:
    name = options.provider.strip().lower()
    for option, value, owner in (
        ("--context", options.context, Kubeconfig.name),
        ("--registry", options.registry, Kubeconfig.name),
        ("--node-image", options.node_image, Kind.name),
        ("--nodes", options.nodes, Kind.name),
    ):
        if value == "":
            raise BadInput(f"{option} is empty")
        if value is not None:
            if name not in ("auto", owner):
                raise BadInput(f"{option} is for --cluster {owner}, not for --cluster {name}")
            name = owner
    return name
