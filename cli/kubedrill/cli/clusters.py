"""`kubedrill cluster`: keeping a cluster running, and what is installed on one."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.terminal import out, reporter
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.text import plain


class Addon(StrEnum):
    registry = "registry"
    enforcer = "enforcer"
    volumes = "volumes"


def up(
    cluster: options.Cluster = "auto",
    node_image: options.NodeImage = None,
    nodes: options.Nodes = None,
) -> None:
    """Start a cluster that later commands reuse."""
    from kubedrill.workflows import clusters

    clusters.up(ClusterOptions(cluster, node_image, nodes), reporter())
    status()


def status(context: options.Context = None) -> None:
    """Say whether a cluster is up, what it can do, and how to reach it. Exits with 1 if none is."""
    from kubedrill.workflows import clusters

    for name, value in clusters.describe(context).items():
        out.print(plain(f"{name:16}{value}"))


def kubeconfig() -> None:
    """Print the path of the cluster's kubeconfig."""
    from kubedrill.cluster import providers

    print(providers.kept().kubeconfig)


def down() -> None:
    """Stop the cluster, and remove whatever earlier ones left behind."""
    from kubedrill.workflows import clusters

    clusters.down(reporter())


def install(
    context: options.Context = None,
    registry: options.Registry = None,
    add: Annotated[
        list[Addon] | None,
        typer.Option(case_sensitive=False, help="Something of ours that the cluster lacks. Repeatable."),
    ] = None,
    operator: Annotated[bool, typer.Option("--operator", help="Run the operator as a Deployment.")] = False,
    jobs: options.Jobs = None,
    storage: Annotated[
        int, typer.Option(min=1, metavar="GIB", help="The size of the operator's volume.")
    ] = 20,
    allow_cluster_wide: options.AllowClusterWide = False,
) -> None:
    """Give a cluster kubedrill's images, resource types and monitoring, and probe what it can do."""
    from kubedrill.workflows import clusters

    wanted = set(add or [])
    chosen = ClusterOptions(
        context=context,
        registry=registry,
        allow_cluster_wide=allow_cluster_wide,
        add_registry=Addon.registry in wanted,
    )
    clusters.install(
        chosen, reporter(), addons=wanted - {Addon.registry}, operator=operator, jobs=jobs, gibibytes=storage
    )
    status(context)


def uninstall(
    context: Annotated[str, typer.Option(metavar="NAME", help="A context of your kubeconfig.")],
    folder: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="First fetch the operator's results to here.")
    ] = None,
    discard_results: Annotated[bool, typer.Option("--discard-results", help="Let them be deleted.")] = False,
) -> None:
    """Remove all that kubedrill added to a cluster of your own."""
    from kubedrill.cli.results import show_saved
    from kubedrill.workflows import clusters

    show_saved(clusters.uninstall(context, folder, reporter(), discard_results=discard_results), folder)


def fetch(
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="What is in it already is kept.")],
    context: options.Context = None,
) -> None:
    """Copy the incidents and trials of the in-cluster operator, and show the scores."""
    from kubedrill.cli.results import show_saved
    from kubedrill.workflows import clusters

    show_saved(clusters.fetch(context, folder, reporter()), folder)
