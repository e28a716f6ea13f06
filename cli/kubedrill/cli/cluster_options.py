"""The options that choose a cluster, declared once for every command that plays on one."""

import inspect
from collections.abc import Callable

from kubedrill.cli import options
from kubedrill.cli.grouping import with_group
from kubedrill.cluster.options import ClusterOptions


def _chosen(
    cluster: options.Cluster = "auto",
    node_image: options.NodeImage = None,
    nodes: options.Nodes = None,
    context: options.Context = None,
    registry: options.Registry = None,
    allow_cluster_wide: options.AllowClusterWide = False,
) -> ClusterOptions:
    return ClusterOptions(cluster, node_image, nodes, context, registry, allow_cluster_wide)


def _chosen_for_drills(
    cluster: options.Cluster = "auto",
    node_image: options.NodeImage = None,
    nodes: options.Nodes = None,
    context: options.Context = None,
    registry: options.Registry = None,
    allow_drills: options.AllowDrills = False,
    allow_cluster_wide: options.AllowClusterWide = False,
) -> ClusterOptions:
    return ClusterOptions(
        cluster, node_image, nodes, context, registry, allow_cluster_wide, allow_drills=allow_drills
    )


def with_drill_cluster(command: Callable[..., None]) -> Callable[..., None]:
    """As `with_cluster`, for a command that holds drills."""
    return with_group(
        command, "cluster", inspect.signature(_chosen_for_drills).parameters, _chosen_for_drills
    )


def with_cluster(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces the command's parameter `cluster` by these options, and passes it what they come to."""
    return with_group(command, "cluster", inspect.signature(_chosen).parameters, _chosen)
