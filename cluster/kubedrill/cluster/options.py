"""What a user can say about the cluster to work on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClusterOptions:
    """`provider` is `auto` or a provider's name. An option that belongs to one provider chooses it."""

    provider: str = "auto"
    node_image: str | None = None  # These two are for kind.
    nodes: int | None = None
    context: str | None = None  # The rest are for a cluster of the user's own.
    registry: str | None = None
    allow_cluster_wide: bool = False
    add_registry: bool = False
    allow_drills: bool = False

    @property
    def cluster_wide(self) -> bool:
        """Whether an incident may change objects that have no namespace."""
        return self.allow_cluster_wide or not self.context


DEFAULTS = ClusterOptions()
