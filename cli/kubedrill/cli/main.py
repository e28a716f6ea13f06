"""The `kubedrill` command. Exit codes: 0 done, 1 the work failed, 2 a wrong call or bad input."""

import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from kubedrill.cli import (
    capturing,
    clusters,
    describing,
    drilling,
    evaluating,
    exporting,
    listing,
    machine,
    mcp,
    playing,
    serving,
    sets,
    sharing,
)
from kubedrill.cli.drilling import on_call, stress
from kubedrill.cli.interrupts import INTERRUPTED, Interrupts
from kubedrill.cli.terminal import complain, configure_logging
from kubedrill.cli.verbosity import Verbose, set_verbosity, with_verbosity
from kubedrill.formats.errors import KubedrillError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    playing.run,
    playing.generate,
    drilling.drill,
    stress.stress,
    describing.init,
    evaluating.eval,
    evaluating.score,
    evaluating.rescore,
    evaluating.report,
    capturing.capture,
    capturing.label,
    serving.serve,
    sharing.pack,
    sharing.unpack,
    listing.scenarios,
    playing.prove,
    sets.audit,
    sets.split,
    playing.operator,
    clusters.fetch,
    exporting.export,
    machine.build,
    machine.doctor,
):
    app.command()(with_verbosity(command))


def _group(name: str, summary: str, *commands: Callable[..., None]) -> None:
    group = typer.Typer(no_args_is_help=True, help=summary)
    for command in commands:
        group.command()(with_verbosity(command))
    app.add_typer(group, name=name)


_group(
    "cluster",
    "Keep a cluster running, or prepare one of your own.",
    *(clusters.up, clusters.status, clusters.kubeconfig, clusters.down, clusters.install, clusters.uninstall),
)
_group("mcp", "Serve stored or live incidents to an MCP client.", mcp.eval, mcp.drill)
_group(
    "on-call",
    "Hold a drill for an agent that runs elsewhere, such as in your own terminal.",
    *(on_call.start, on_call.status, on_call.cause, on_call.finish, on_call.cancel),
)


@app.callback(invoke_without_command=True)
def about(
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    verbose: Verbose = 0,
) -> None:
    """Break a real Kubernetes cluster, prove what broke it, and score agents on finding the cause."""
    set_verbosity(verbose)
    if show_version:
        from importlib.metadata import version

        print(version("kubedrill"))
        raise typer.Exit


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # An agent may say what the locale cannot spell.
    gc.set_threshold(50_000)  # At the default, much of reading a large run goes to looking for cycles.
    configure_logging(0)
    try:
        Interrupts().install()
        app()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except KubedrillError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        complain(str(error))
        sys.exit(1)
