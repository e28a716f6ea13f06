"""Commands about this machine: what it lacks, and what it keeps in its cache."""

from enum import StrEnum
from typing import Annotated

import typer
from rich.text import Text

from kubedrill.cli import options
from kubedrill.cli.terminal import out, reporter
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.text import plain


class Architecture(StrEnum):
    amd64 = "amd64"
    arm64 = "arm64"


def doctor(
    cluster: options.Cluster = "auto",
    context: options.Context = None,
    sandbox: options.Sandbox = "auto",
) -> None:
    """Say what this machine lacks, and how to get it. Exits with 1 if it lacks anything."""
    from kubedrill.workflows import machine

    checks = machine.doctor(ClusterOptions(cluster, context=context), sandbox, reporter())
    for check in checks:
        mark = ("ok       ", "green") if check.passed else ("missing  ", "bold red")
        mark = ("warning  ", "yellow") if check.passed and check.warns else mark
        remedy = [] if check.passed and not check.warns else check.remedy.splitlines()
        out.print(Text.assemble(mark, plain(f"\n{'':21}".join([f"{check.name:12}{check.finding}", *remedy]))))
    raise typer.Exit(0 if all(check.passed for check in checks) else 1)


def build(
    arch: Annotated[
        Architecture | None, typer.Option(case_sensitive=False, help="Default: this machine's.")
    ] = None,
) -> None:
    """Fetch the tools and build the images now, so that later commands need no network."""
    from kubedrill.workflows import machine

    print(machine.build(arch and arch.value, reporter()))
