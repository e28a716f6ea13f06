"""`kubedrill mcp`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.cluster_options import with_drill_cluster
from kubedrill.cli.drilling.shared_options import Count, ReadOnly, Repeats, Run, Scenarios, TimeLimit
from kubedrill.cli.terminal import reporter
from kubedrill.cluster.options import ClusterOptions

if TYPE_CHECKING:
    from kubedrill.agent.mcp.agent import McpAgent
    from kubedrill.workflows.mcp import NextTrial

Port = Annotated[
    int | None,
    typer.Option("--http", min=0, max=65535, metavar="PORT", help="Listen on the loopback. Default: stdio."),
]
Name = Annotated[str | None, typer.Option(metavar="TEXT", help="The agent's name in reports is mcp:TEXT.")]
Prompt = Annotated[str, typer.Option(metavar="P", help="live, or a file. The page follows it.")]


def eval(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A set of incidents, or one.")],
    run: Run,
    port: Port = None,
    name: Name = None,
    prompt: Prompt = "live",
    repeats: Repeats = 1,
    time_limit: TimeLimit = 3600,
    sandbox: options.Sandbox = "auto",
) -> None:
    """Serve stored incidents to an MCP client, one after another, and score its answers."""
    from kubedrill.workflows import mcp

    agent = mcp.client_agent(name, prompt, time_limit, live=False)
    _serve(agent, mcp.snapshot_trials(folder, run, reporter(), agent, repeats=repeats, sandbox=sandbox), port)


@with_drill_cluster
def drill(
    run: Run,
    scenarios: Scenarios = None,
    port: Port = None,
    name: Name = None,
    prompt: Prompt = "live",
    read_only: ReadOnly = False,
    count: Count = None,
    seed: options.Seed = None,
    repeats: Repeats = 1,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    catalogue: options.Catalogue = None,
    fixed_names: options.FixedNames = False,
    app: options.App = None,
    time_limit: TimeLimit = 3600,
    sandbox: options.Sandbox = "auto",
    *,
    cluster: ClusterOptions,
) -> None:
    """Hold live incidents for an MCP client, one after another, and grade its repairs."""
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows import drilling, mcp

    agent = mcp.client_agent(name, prompt, time_limit, live=True)
    selection = Selection(scenarios or (), seed, count, difficulty, "30s", fixed_names, catalogue, app)
    drills = drilling.plan_drills(selection, cluster, reporter(), jobs=1)
    trials = drilling.agent_drills(
        drills, run, reporter(), agent, read_only=read_only, repeats=repeats, sandbox=sandbox
    )
    _serve(agent, trials, port)


def _serve(agent: "McpAgent", trials: "list[NextTrial]", port: int | None) -> None:
    from kubedrill.agent.mcp import server
    from kubedrill.workflows import mcp

    def listening() -> None:
        if port is None:
            server.serve_stdio(agent)
        else:
            print(server.serve_http(agent, port), flush=True)

    mcp.serve(agent, trials, reporter(), listening=listening)
