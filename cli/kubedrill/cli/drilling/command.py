"""The options of `drill`, checked before any cluster starts."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.agent_options import MaxCost, with_live_agents
from kubedrill.cli.cluster_options import with_drill_cluster
from kubedrill.cli.terminal import counting, reporter
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.errors import BadInput

if TYPE_CHECKING:
    from kubedrill.agent.attempt import Agent

_RUNBOOKS = "Runbooks"


@with_live_agents
@with_drill_cluster
def drill(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SCENARIO]...",
            help="Built-in names, scenario files, or incidents. Default: a random one, or all with --count.",
            show_default=False,
        ),
    ] = None,
    runbook: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="A Markdown file or a folder. Its commands answer the page, or an --agent reads it.",
            rich_help_panel=_RUNBOOKS,
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the steps, with no cluster.", rich_help_panel=_RUNBOOKS)
    ] = False,
    values: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="A placeholder or variable.", rich_help_panel=_RUNBOOKS
        ),
    ] = None,
    step_limit: Annotated[
        int | None,
        typer.Option(
            min=1, max=1800, metavar="SECONDS", help="For one block. Default: 90.", rich_help_panel=_RUNBOOKS
        ),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Diagnosis alone.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Prove that the reference repair passes, and that shortcuts fail.")
    ] = False,
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Incidents, each time round with the next seed.")
    ] = None,
    seed: options.Seed = None,
    repeats: Annotated[int, typer.Option(min=1, metavar="N", help="Drills on each incident.")] = 1,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    catalogue: options.Catalogue = None,
    fixed_names: options.FixedNames = False,
    app: options.App = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=64, metavar="N", help="Drills at once. Default: by the cores.")
    ] = None,
    sandbox: options.Sandbox = "auto",
    folder: options.Folder = None,
    max_cost: MaxCost = None,
    *,
    cluster: ClusterOptions,
    agents: "list[Agent]",
) -> None:
    """Hold a live incident for you, a runbook or an agent to repair, and grade the repair."""
    from kubedrill.cli.drilling import debrief
    from kubedrill.cli.drilling.dry_run import list_steps
    from kubedrill.cli.drilling.person import Person
    from kubedrill.drills.agent_runbooks import with_runbooks
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows import drilling, runbooks
    from kubedrill.workflows.drilling_agents import drill_each

    is_person = not (runbook or agents or check)
    for wrong, complaint in (
        (check and (runbook or agents), "give one of --check and a responder (--runbook or --agent)"),
        ((values or step_limit) and not runbook, "--set and --step-limit go with --runbook"),
        (dry_run and not runbook, "--dry-run goes with --runbook"),
        (
            agents and (values or step_limit or dry_run),
            "an agent only reads the runbooks: leave out --set, --step-limit and --dry-run",
        ),
        (max_cost is not None and not agents, "--max-cost goes with --agent"),
        (read_only and check, "--check tries repairs: leave out --read-only"),
        (check and (folder or repeats > 1), "--check stores nothing: leave out --out and --repeats"),
        (
            is_person and (count or repeats > 1 or len(scenarios or []) > 1),
            "a person has one drill at a time",
        ),
    ):
        if wrong:
            raise BadInput(complaint)
    given, steps = dict(map(_value, values or [])), None
    if runbook and dry_run:
        list_steps(runbooks.read_runbooks(runbook, given), runbooks.alerts_of(app))
        return
    if runbook and agents:
        agents = [with_runbooks(agent, runbook) for agent in agents]
    elif runbook:
        steps = runbooks.ready_runbooks(runbook, given, app, reporter())
    selection = Selection(scenarios or (), seed, count, difficulty, "30s", fixed_names, catalogue, app)
    folder = folder or options.new_run()
    drills = drilling.plan_drills(selection, cluster, reporter(), jobs=jobs, every=check)
    if check:
        with closing(drilling.check_drills(drills, reporter())) as checked:
            debrief.of_fairness(checked, len(drills.draws))
    elif steps:
        with counting("drills") as report:
            done = drilling.drill_runbook(
                drills,
                folder,
                report,
                runbook=steps,
                step_limit=step_limit,
                read_only=read_only,
                repeats=repeats,
                sandbox=sandbox,
            )
        debrief.of_runbook(done)
    elif agents:
        with counting("drills") as report:
            done = drill_each(
                drills,
                folder,
                report,
                agents=agents,
                read_only=read_only,
                repeats=repeats,
                sandbox=sandbox,
                max_cost=max_cost,
            )
        debrief.of_agent(done)
    else:
        done = drilling.drill_person(drills, folder, reporter(), person=Person(), read_only=read_only)
        debrief.of_person(done, drills.draws[0].plan.summary)


def _value(option: str) -> tuple[str, str]:
    name, equals, value = option.partition("=")
    if not equals:
        raise BadInput(f"--set {option} is not NAME=VALUE")
    return name, value.strip()
