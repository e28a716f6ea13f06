"""Commands about this machine: what it lacks, and what it keeps in its cache."""

from enum import StrEnum
from typing import Annotated

import typer
from rich.text import Text

from kubedrill.cli import options
from kubedrill.cli.target import Target
from kubedrill.cli.terminal import out, plain, progress
from kubedrill.formats.errors import KubedrillError


class Architecture(StrEnum):
    amd64 = "amd64"
    arm64 = "arm64"


def doctor(
    cluster: options.Cluster = options.ClusterChoice.auto,
    context: options.Context = None,
    sandbox: options.Sandbox = options.SandboxChoice.auto,
) -> None:
    """Say what this machine lacks, and how to get it. Exits with 1 if it lacks anything."""
    from kubedrill.cluster.provider import Check
    from kubedrill.operator.sandboxes import open_sandbox

    provider = Target(cluster, context=context).unchecked()
    checks = [Check("cluster", True, provider.name), *provider.checks()]
    try:
        with open_sandbox(progress, sandbox.beside(provider.name)) as opened:
            checks.append(Check("sandbox", True, opened.name))
    except KubedrillError as error:
        checks.append(Check.failed("sandbox", error))
    for check in checks:
        mark = ("ok       ", "green") if check.passed else ("missing  ", "bold red")
        remedy = [] if check.passed else check.remedy.splitlines()
        out.print(Text.assemble(mark, plain(f"\n{'':21}".join([f"{check.name:12}{check.finding}", *remedy]))))
    raise typer.Exit(0 if all(check.passed for check in checks) else 1)


def build(
    arch: Annotated[
        Architecture | None, typer.Option(case_sensitive=False, help="Default: this machine's.")
    ] = None,
) -> None:
    """Fetch the tools and build the images now, so that later commands need no network."""
    from kubedrill.cluster import clients, tools
    from kubedrill.cluster.images.build import image_store, sandbox_root
    from kubedrill.operator.drill.sandboxed import has_tools, tools_folder

    clients.kind(progress)
    if tools.host_subdir() == "linux-64":
        tools.host_tools("cluster", progress)
        sandbox_root(progress)
    own = Architecture.amd64 if tools.host_subdir().endswith("-64") else Architecture.arm64
    if has_tools(arch or own):
        tools_folder(arch or own, progress)
    print(image_store(arch or own, progress).path)
