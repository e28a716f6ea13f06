"""`kubedrill cluster` and `kubedrill doctor`, and the choice of a cluster for other commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer
from rich.text import Text

from kubedrill.cli import options
from kubedrill.cli.terminal import out, plain, progress
from kubedrill.formats.errors import BadInput, KubedrillError

if TYPE_CHECKING:
    from kubedrill.cluster.kube import Kube
    from kubedrill.cluster.provider import Cluster, Provider

app = typer.Typer(no_args_is_help=True, help="Keep a cluster running between commands.")


def provider_for(choice: options.ClusterChoice = options.ClusterChoice.auto) -> "Provider":
    from kubedrill.cluster.embedded.provider import Embedded

    return {options.ClusterChoice.auto: Embedded, options.ClusterChoice.embedded: Embedded}[choice]()


def require_fit(provider: "Provider") -> None:
    if failed := [check for check in provider.checks() if not check.passed]:
        lacks = "".join(f"\n  {check.name}: {check.finding}; {check.remedy}" for check in failed)
        raise BadInput(f"the {provider.name} cluster cannot run here:{lacks}")


@contextmanager
def connected(provider: "Provider") -> Iterator["Kube"]:
    """The kept cluster, or else one that ends with this block."""
    from kubedrill.cluster.kube import Kube
    from kubedrill.operator.runtime import prepare

    kept = provider.kept()
    cluster = kept or provider.start(keep=False, progress=progress)
    try:
        kube = Kube(cluster.kubeconfig)
        prepare(kube)
        yield kube
    finally:
        if not kept:
            progress("Stopping the cluster")
            provider.stop(cluster)


def kept_cluster() -> "Cluster":
    if not (cluster := provider_for().kept()):
        raise KubedrillError("no cluster is up. Start one with `kubedrill cluster up`.")
    return cluster


@app.command()
def up(cluster: options.Cluster = options.ClusterChoice.auto) -> None:
    """Start a cluster that later commands reuse."""
    from filelock import FileLock

    from kubedrill.formats import paths
    from kubedrill.operator import monitoring

    provider = provider_for(cluster)
    require_fit(provider)
    paths.require_writable(paths.cache())
    with FileLock(paths.cache() / "up.lock"):
        if not provider.kept():
            provider.start(keep=True, progress=progress)
    with connected(provider) as kube:
        progress("Waiting for monitoring")
        monitoring.await_ready(kube)
    status()


@app.command()
def status() -> None:
    """Say whether a cluster is up, and how to reach it. Exits with 1 if none is."""
    from kubedrill.cluster.kube import Kube
    from kubedrill.cluster.provider import is_ready

    cluster = kept_cluster()
    kube = Kube(cluster.kubeconfig)
    nodes = [
        f"{node['metadata']['name']} ({'Ready' if is_ready(node) else 'NotReady'})"
        for node in kube.items("Node")
    ]
    out.print(f"cluster     {cluster.provider}, Kubernetes {kube.call('GET', '/version')['gitVersion']}")
    out.print(f"nodes       {', '.join(nodes)}")
    out.print(f"kubeconfig  {cluster.kubeconfig}")
    out.print(f"kubectl     {cluster.kubectl}")


@app.command()
def kubeconfig() -> None:
    """Print the path of the cluster's kubeconfig."""
    print(kept_cluster().kubeconfig)


@app.command()
def down() -> None:
    """Stop the cluster, and remove whatever earlier ones left behind."""
    provider = provider_for()
    if cluster := provider.kept():
        provider.stop(cluster)
    provider.sweep()
    progress("The cluster is gone" if cluster else "No cluster was up")


def doctor() -> None:
    """Say what this machine lacks, and how to get it. Exits with 1 if it lacks anything."""
    from kubedrill.cluster.provider import Check
    from kubedrill.operator.trial import open_sandbox

    checks = provider_for().checks()
    try:
        with open_sandbox(progress):
            checks.append(Check("sandbox", True, "bubblewrap runs"))
    except KubedrillError as error:
        finding, _, remedy = str(error).partition("\n")
        checks.append(Check("sandbox", False, finding, remedy))
    for check in checks:
        mark = ("ok       ", "green") if check.passed else ("missing  ", "bold red")
        remedy = f"\n{'':21}{check.remedy}" if check.remedy and not check.passed else ""
        out.print(Text.assemble(mark, plain(f"{check.name:12}{check.finding}{remedy}")))
    raise typer.Exit(0 if all(check.passed for check in checks) else 1)
