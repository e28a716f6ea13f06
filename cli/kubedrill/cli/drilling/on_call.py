"""`kubedrill on-call`. Each command asks nothing, and prints one JSON object."""

import json
from typing import Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.cluster_options import with_drill_cluster
from kubedrill.cli.drilling.shared_options import (
    Count,
    ReadOnly,
    Repeats,
    Run,
    Scenarios,
    StagesFile,
    TimeLimit,
)
from kubedrill.cli.terminal import reporter
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.formats.names import checked_line

Id = Annotated[str | None, typer.Option("--id", metavar="ID", help="Needed only if several drills are open.")]


@with_drill_cluster
def start(
    run: Run,
    scenarios: Scenarios = None,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The agent's name in reports is on-call:TEXT.")
    ] = None,
    read_only: ReadOnly = False,
    count: Count = None,
    seed: options.Seed = None,
    repeats: Repeats = 1,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    catalogue: options.Catalogue = None,
    fixed_names: options.FixedNames = False,
    app: options.App = None,
    time_limit: TimeLimit = 3600,
    shift: Annotated[bool, typer.Option("--shift", help="A whole shift, as `stress` holds.")] = False,
    stages: StagesFile = None,
    *,
    cluster: ClusterOptions,
) -> None:
    """Start a drill in the background, and print its page and kubeconfig once it has paged."""
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows import on_call

    if stages and not shift:
        raise BadInput("--stages goes with --shift")
    if shift and (scenarios or read_only or count or repeats > 1 or app):
        raise BadInput(
            "--stages decides a shift: leave out scenarios, --read-only, --count, --repeats and --app"
        )
    selection = Selection(scenarios or (), seed, count, difficulty, "30s", fixed_names, catalogue, app)
    agent = f"on-call:{checked_line(name, '--name')}" if name else "on-call"
    _print(
        on_call.start(
            on_call.OnCallRequest(
                selection, cluster, run, agent, read_only, repeats, time_limit, shift, stages
            ),
            reporter(),
        )
    )


def status(name: Id = None) -> None:
    """Print the drill's state, and its page while it is open."""
    from kubedrill.workflows import on_call

    _print(on_call.status(name))


def cause(
    causes: Annotated[
        list[str], typer.Argument(metavar="KIND/NAME...", help="As in deployment/cart, or none.")
    ],
    name: Id = None,
) -> None:
    """Name the objects that caused the incident. A later call replaces an earlier one."""
    from kubedrill.workflows import on_call

    _print(on_call.name_causes(name, causes))


def finish(name: Id = None) -> None:
    """End the drill, wait for the grade, and print it. In a shift, wait for the next page."""
    from kubedrill.workflows import on_call

    _print(on_call.finish(name, reporter()))


def cancel(name: Id = None) -> None:
    """Give the drill up, and clean up. It stays in the run as unscored."""
    from kubedrill.workflows import on_call

    _print(on_call.cancel(name, reporter()))


def _print(content: Json) -> None:
    print(json.dumps(content, indent=2))
