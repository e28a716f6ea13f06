"""`kubedrill stress`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.agent_options import MaxCost, with_live_agents
from kubedrill.cli.cluster_options import with_drill_cluster
from kubedrill.cli.drilling.shared_options import StagesFile
from kubedrill.cli.terminal import out, reporter
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.text import plain

if TYPE_CHECKING:
    from kubedrill.agent.attempt import Agent
    from kubedrill.formats.shift import ShiftResult


@with_live_agents
@with_drill_cluster
def stress(
    seed: options.Seed = None,
    stages: StagesFile = None,
    check: Annotated[
        bool, typer.Option("--check", help="Prove that the reference repairs survive every stage.")
    ] = False,
    fixed_names: options.FixedNames = False,
    sandbox: options.Sandbox = "auto",
    folder: options.Folder = None,
    max_cost: MaxCost = None,
    *,
    cluster: ClusterOptions,
    agents: "list[Agent]",
) -> None:
    """Hold an on-call shift, for you or an agent, under rising pressure until the error budget is spent."""
    from kubedrill.cli.drilling.person import Person
    from kubedrill.workflows import stressing

    for wrong, complaint in (
        (len(agents) > 1, "a shift is for one --agent. To compare agents, give each the same --seed."),
        (check and agents, "give one of --check and --agent"),
        (max_cost is not None and not agents, "--max-cost goes with --agent"),
    ):
        if wrong:
            raise BadInput(complaint)
    shift = stressing.plan_shift(seed, stages, cluster, folder or options.new_run(), fixed_names=fixed_names)
    if agents:
        result = stressing.stress_agent(shift, agents[0], reporter(), sandbox=sandbox, max_cost=max_cost)
    else:
        result = stressing.hold_shift(shift, None if check else Person(), reporter(), blind=not check)
    _show(result, shift.out)
    if check and not result.survived:
        raise KubedrillError("the reference repairs did not survive, so this shift is not shown to be fair")


def _show(result: "ShiftResult", folder: Path) -> None:
    from kubedrill.report import figures

    out.print(plain(f"\n{result.settings.agent}, seed {result.seed}"), style="bold")
    for event in result.timeline:
        out.print(plain(f"  {figures.shift_event(event)}"), style="bold" if event.kind == "stage" else "")
    out.print()
    for label, text in figures.shift_summary(result).items():
        out.print(plain(f"  {label:10}{text}"))
    out.print(plain(f"\nSaved in {folder}"))
