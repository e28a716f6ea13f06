"""`kubedrill cluster`: keeping a cluster running, and what is installed on one."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.target import Target, connected, existing
from kubedrill.cli.terminal import out, plain, progress
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput

app = typer.Typer(no_args_is_help=True, help="Keep a cluster running, or prepare one of your own.")


class Addon(StrEnum):
    registry = "registry"
    enforcer = "enforcer"
    volumes = "volumes"


@app.command()
def up(
    cluster: options.Cluster = options.ClusterChoice.auto,
    node_image: options.NodeImage = None,
    nodes: options.Nodes = None,
) -> None:
    """Start a cluster that later commands reuse."""
    from filelock import FileLock

    from kubedrill.cluster import providers
    from kubedrill.operator import monitoring

    if cluster == options.ClusterChoice.kubeconfig:
        raise BadInput("a cluster of your own is up already. Prepare it with `kubedrill cluster install`.")
    provider = Target(cluster, node_image, nodes).provider()
    paths.require_writable(paths.cache())
    with FileLock(paths.cache() / "up.lock"):
        if not (holding := providers.holding()):
            provider.start(keep=True, progress=progress)
        elif holding.name != provider.name:
            raise BadInput(f"the {holding.name} cluster is up. Stop it first, with `kubedrill cluster down`.")
    with connected(provider) as kube:
        progress("Waiting for monitoring")
        monitoring.await_ready(kube)
    status()


@app.command()
def status(context: options.Context = None) -> None:
    """Say whether a cluster is up, what it can do, and how to reach it. Exits with 1 if none is."""
    from typing import get_args

    from kubedrill.cluster import providers, site
    from kubedrill.cluster.provider import holds
    from kubedrill.formats.scenario import Need
    from kubedrill.operator.installation import has_operator

    kube, kept = existing(context), None if context else providers.kept()
    nodes = [
        f"{node['metadata']['name']} ({'Ready' if holds(node) else 'NotReady'})"
        for node in kube.items("Node")
    ]
    release = kube.call("GET", "/version")["gitVersion"]
    lines = {
        "cluster": f"{kept.provider if kept else context}, Kubernetes {release}",
        "nodes": ", ".join(nodes),
    }
    if known := site.load(kube):
        lines["images"] = known.registry
        for need in get_args(Need.__value__):
            lines[need] = f"no: {known.unmet[need]}" if need in known.unmet else "yes"
        lines["operator"] = "installed" if has_operator(kube) else "not installed"
    else:
        lines["kubedrill"] = "not installed"
    if kept:
        lines |= {"kubeconfig": str(kept.kubeconfig), "kubectl": str(kept.kubectl or "use your own")}
    for name, value in lines.items():
        out.print(plain(f"{name:16}{value}"))


@app.command()
def kubeconfig() -> None:
    """Print the path of the cluster's kubeconfig."""
    from kubedrill.cluster import providers

    print(providers.kept().kubeconfig)


@app.command()
def down() -> None:
    """Stop the cluster, and remove whatever earlier ones left behind."""
    import tempfile

    from kubedrill.cluster import providers

    stopped = False
    for provider in providers.local():
        if cluster := provider.kept():
            provider.stop(cluster)
            stopped = True
        provider.sweep()
    for folder in (Path(tempfile.gettempdir()), paths.cache(), *paths.cache().glob("*/")):
        paths.sweep(folder)
    progress("The cluster is gone" if stopped else "No cluster was up")


@app.command()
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
    from kubedrill.cluster import providers
    from kubedrill.operator import installation, monitoring

    wanted = set(add or [])
    if context is None and registry is None:
        cluster = providers.kept()
    else:
        provider = Target(
            context=context, registry=registry, own_registry=Addon.registry in wanted
        ).provider()
        cluster = provider.start(keep=True, progress=progress)
    kube = cluster.connect()
    known = installation.prepare(kube, cluster, progress, sorted(wanted - {Addon.registry}))
    monitoring.await_ready(kube)
    if operator:
        progress("Starting the operator")
        jobs = jobs or options.default_jobs(cluster.provider)
        allowed = allow_cluster_wide or cluster.is_ours
        installation.install_operator(kube, known, jobs=jobs, gibibytes=storage, allow_cluster_wide=allowed)
    status(context)


@app.command()
def uninstall(
    context: Annotated[str, typer.Option(metavar="NAME", help="A context of your kubeconfig.")],
    folder: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="First fetch the operator's results to here.")
    ] = None,
    discard_results: Annotated[bool, typer.Option("--discard-results", help="Let them be deleted.")] = False,
) -> None:
    """Remove all that kubedrill added to a cluster of your own."""
    from kubedrill.operator import installation

    kube = existing(context)
    if installation.has_operator(kube) and not discard_results:
        if not folder:
            raise BadInput("this would delete the operator's results. Say --out DIR or --discard-results.")
        fetch(folder, context)
    installation.uninstall(kube, progress)
    progress("Nothing of kubedrill is left on the cluster")


def fetch(
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="What is in it already is kept.")],
    context: options.Context = None,
) -> None:
    """Copy the incidents and trials of the in-cluster operator, and show the scores."""
    from kubedrill.cli.results import publish_results
    from kubedrill.formats.trial import trials_in
    from kubedrill.operator import results

    kube = existing(context)
    paths.require_writable(folder)
    progress(f"Fetched {len(results.fetch(kube, folder))} new folders")
    if trials_in(folder):
        publish_results(folder)
