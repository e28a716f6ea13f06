"""Commands that play scenarios on a cluster."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.agent_options import MaxCost, with_agents
from kubedrill.cli.cluster_options import with_cluster
from kubedrill.cli.describing import show_dry_run
from kubedrill.cli.terminal import counting, out, reporter
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.errors import BadInput
from kubedrill.formats.text import plain

if TYPE_CHECKING:
    from kubedrill.agent.attempt import Agent


@with_agents
@with_cluster
def run(
    scenarios: options.Scenarios = None,
    suite: options.SuiteName = None,
    seed: options.Seed = None,
    difficulty: options.OpenDifficulty = None,
    catalogue: options.Catalogue = None,
    window: options.Window = "30s",
    fixed_names: options.FixedNames = False,
    app: options.App = None,
    repeats: options.Repeats = 3,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = "auto",
    folder: options.Folder = None,
    max_cost: MaxCost = None,
    dry_run: options.DryRun = False,
    *,
    cluster: ClusterOptions,
    agents: "list[Agent]",
) -> None:
    """Play scenarios, have an agent investigate each incident, and score it."""
    from kubedrill.cli.results import show_saved
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows import generating

    selection = Selection(scenarios or (), seed, None, difficulty, window, fixed_names, catalogue, app, suite)
    if dry_run:
        show_dry_run(selection, cluster)
        return
    with counting("incidents") as report:
        done = generating.run(
            selection,
            cluster,
            folder or options.new_run(),
            report,
            jobs=jobs,
            agents=agents,
            repeats=repeats,
            sandbox=sandbox,
            max_cost=max_cost,
        )
    show_saved(done.results, done.folder)
    done.raise_for_failure()


@with_cluster
def generate(
    scenarios: options.Scenarios = None,
    folder: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Required. Incidents go in DIR/incidents.")
    ] = None,
    suite: options.SuiteName = None,
    count: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Families take turns, and the scenarios of each. Default: each scenario once.",
        ),
    ] = None,
    seed: options.Seed = None,
    difficulty: options.OpenDifficulty = None,
    catalogue: options.Catalogue = None,
    window: options.Window = "30s",
    fixed_names: options.FixedNames = False,
    app: options.App = None,
    jobs: options.Jobs = None,
    dry_run: options.DryRun = False,
    *,
    cluster: ClusterOptions,
) -> None:
    """Play scenarios and save the certified incidents. Prints their folders."""
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows import generating

    selection = Selection(
        scenarios or (), seed, count, difficulty, window, fixed_names, catalogue, app, suite
    )
    if dry_run:
        show_dry_run(selection, cluster)
        return
    if not folder:
        raise BadInput("give --out, the folder for the incidents")
    with counting("incidents") as report:
        done = generating.generate(selection, cluster, folder, report, jobs=jobs)
    for outcome in done.outcomes:
        if outcome.status == "certified":
            print(outcome.folder)
    done.raise_for_failure()


@with_cluster
def prove(
    source: Annotated[str, typer.Argument(metavar="SCENARIO", help="A scenario file, or a built-in name.")],
    plays: Annotated[
        int, typer.Option(min=0, metavar="N", help="Seeds to play it with. 0 needs no cluster.")
    ] = 3,
    seed: options.Seed = None,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    catalogue: options.Catalogue = None,
    app: options.App = None,
    folder: options.Folder = None,
    jobs: options.Jobs = None,
    *,
    cluster: ClusterOptions,
) -> None:
    """Check a scenario on many seeds without a cluster, then play it on a few, and print each certificate."""
    from kubedrill.formats.incident import certificate_in
    from kubedrill.formats.text import some
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows import generating

    selection = Selection([source], seed, difficulty=difficulty, catalogue=catalogue, app=app)
    with counting("incidents") as report:
        done = generating.prove(
            selection, cluster, folder or options.new_run(), report, jobs=jobs, plays=plays
        )
    for outcome in done.outcomes:
        out.print(plain(f"{outcome.label}: {outcome.status}"))
        for part in certificate_in(outcome.folder) if outcome.folder else ():
            out.print(plain(f"  {'' if part.passed else 'NOT '}{part.name}: {part.finding}"))
    done.raise_for_failure()
    proven = f"Proven on {some(plays, 'seed')}. Saved in {done.folder}"
    out.print(plain(proven if plays else "It gives plans. To prove them on a cluster, leave out --plays 0."))


def operator(
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where incidents and trials go.")],
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = "auto",
) -> None:
    """Serve the resources that you apply to the cluster from `cluster up`, until Ctrl-C."""
    from kubedrill.workflows.operating import serve

    serve(folder, reporter(), jobs=jobs, sandbox=sandbox)
