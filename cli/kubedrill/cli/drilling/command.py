"""The options of `drill`, checked before any cluster starts."""

import random
import re
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.agent_options import MaxCost, with_live_agent
from kubedrill.cli.choosing import choose, recipe
from kubedrill.cli.target import Target
from kubedrill.formats.errors import BadInput

if TYPE_CHECKING:
    from kubedrill.agent.attempt import Agent
    from kubedrill.formats.plan import Recipe
    from kubedrill.operator.planning.draws import Draw

_RUNBOOKS = "Runbooks"


@with_live_agent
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
        typer.Option(metavar="FILE", help="Its shell blocks answer the page.", rich_help_panel=_RUNBOOKS),
    ] = None,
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
    fixed_names: options.FixedNames = False,
    app: options.App = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=64, metavar="N", help="Drills at once. Default: by the cores.")
    ] = None,
    cluster: options.Cluster = options.ClusterChoice.auto,
    node_image: options.NodeImage = None,
    nodes: options.Nodes = None,
    sandbox_choice: options.Sandbox = options.SandboxChoice.auto,
    folder: options.Folder = None,
    max_cost: MaxCost = None,
    *,
    agent: "Agent | None",
) -> None:
    """Hold a live incident for you, a runbook or an agent to repair, and grade the repair."""
    from kubedrill.agent.equipment import Equipment
    from kubedrill.cli.drilling import running
    from kubedrill.cli.drilling.person import Person
    from kubedrill.cli.terminal import progress
    from kubedrill.formats.runbook import load_runbook
    from kubedrill.operator.drill.rehearsal import RunbookResponder
    from kubedrill.operator.drill.sandboxed import AgentResponder, Workshop
    from kubedrill.operator.evaluation import open_budget

    is_person = not (runbook or agent or check)
    for wrong, complaint in (
        (sum(map(bool, (runbook, agent, check))) > 1, "give one of --runbook, --agent and --check"),
        ((values or step_limit) and not runbook, "--set and --step-limit go with --runbook"),
        (max_cost is not None and not agent, "--max-cost goes with --agent"),
        (read_only and (runbook or check), "--read-only is for a person or an agent"),
        (check and (folder or repeats > 1), "--check stores nothing: leave out --out and --repeats"),
        (
            is_person and (count or repeats > 1 or len(scenarios or []) > 1),
            "a person has one drill at a time",
        ),
        (
            cluster == options.ClusterChoice.kubeconfig,
            "a responder can do harm, so drills take kind or embedded",
        ),
    ):
        if wrong:
            raise BadInput(complaint)
    wanted = recipe(difficulty, "30s", fixed_names, cluster_decoys=True)
    draws = _draws(scenarios, seed, count, wanted, app, every=check)
    steps = runbook and load_runbook(runbook, dict(map(_value, values or [])))
    provider = Target(cluster, node_image, nodes).provider()
    jobs = jobs or max(1, options.default_jobs(provider.name) - 1)  # A grade restarts every workload.
    if check:
        running.check(provider, draws, jobs)
        return
    folder, choice = folder or options.new_run(), sandbox_choice.beside(provider.name)
    series = running.Series(provider, draws, folder, repeats, jobs, read_only)
    if steps:
        workshop = Workshop.ready(choice, Equipment(), progress)
        series.rehearse(RunbookResponder(steps, workshop, step_limit or 90))
    elif agent:
        budget = open_budget(folder, agent, max_cost)
        series.evaluate(AgentResponder(agent, Workshop.ready(choice, agent.equipment, progress)), budget)
    else:
        series.coach(Person(draws[0].family))


def _draws(
    scenarios: list[str] | None,
    seed: int | None,
    count: int | None,
    wanted: "Recipe",
    app: Path | None,
    *,
    every: bool,
) -> list["Draw"]:
    from kubedrill.formats.scenario import built_in
    from kubedrill.operator.drill.estate import with_estate

    if not (scenarios or count or every):
        seed = secrets.randbelow(10**9) if seed is None else seed
        if app:
            return [with_estate(random.Random(seed).choice(choose(None, seed, None, wanted, app)))]
        scenarios = [random.Random(seed).choice(sorted(built_in()))]
    return [with_estate(draw) for draw in choose(scenarios, seed, count, wanted, app)]


def _value(option: str) -> tuple[str, str]:
    name, equals, value = option.partition("=")
    if not equals or not re.fullmatch(r"[A-Za-z_][\w -]*", name.strip(), re.ASCII):
        raise BadInput(f"--set {option} is not NAME=VALUE, with a name of letters, digits, - and _")
    return name, value.strip()
