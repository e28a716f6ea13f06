"""Commands that play scenarios on a cluster."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kubedrill.cli import options
from kubedrill.cli.agent_options import MaxCost, with_agent
from kubedrill.cli.choosing import choose, recipe
from kubedrill.cli.target import Target, connected, with_target
from kubedrill.cli.terminal import counting, out, plain, progress
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput, KubedrillError

if TYPE_CHECKING:
    from kubedrill.agent.attempt import Agent
    from kubedrill.cluster.provider import Provider
    from kubedrill.operator.batch import Trials, Update
    from kubedrill.operator.planning.draws import Draw

_DRY_SEEDS = 30
_STYLES = {"Certified": "green", "Skipped": "yellow", "Refused": "red", "Failed": "red"}


@with_agent
@with_target
def run(
    scenarios: options.Scenarios = None,
    seed: options.Seed = None,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    window: options.Window = "30s",
    fixed_names: options.FixedNames = False,
    app: options.App = None,
    repeats: options.Repeats = 3,
    jobs: options.Jobs = None,
    sandbox_choice: options.Sandbox = options.SandboxChoice.auto,
    folder: options.Folder = None,
    max_cost: MaxCost = None,
    *,
    target: Target,
    agent: "Agent",
) -> None:
    """Play scenarios, have an agent investigate each incident, and score it."""
    from kubedrill.cli.results import publish_results
    from kubedrill.operator.batch import Trials
    from kubedrill.operator.evaluation import GrowingRun, open_budget
    from kubedrill.operator.handlers.trials import Chosen
    from kubedrill.operator.sandboxes import open_sandbox

    wanted = recipe(difficulty, window, fixed_names, cluster_decoys=target.cluster_wide)
    draws = choose(scenarios, seed, None, wanted, app)
    folder = folder or options.new_run()
    growing, chosen = GrowingRun(folder, agent, repeats), Chosen(agent, open_budget(folder, agent, max_cost))
    provider = _provider(target, draws, folder)
    with open_sandbox(progress, sandbox_choice.beside(provider.name), agent.equipment) as sandbox:
        progress(f"Agents run in the {sandbox.name} sandbox")
        endings = _play(provider, draws, folder, jobs, Trials(chosen, growing, sandbox))
    if any(ending.phase == "Scored" for ending in endings):
        growing.record()
        publish_results(folder)
    _raise_failures(endings, folder)


@with_target
def generate(
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Incidents go in DIR/incidents.")],
    scenarios: options.Scenarios = None,
    count: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Families take turns, and the scenarios of each. Default: each scenario once.",
        ),
    ] = None,
    seed: options.Seed = None,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    window: options.Window = "30s",
    fixed_names: options.FixedNames = False,
    app: options.App = None,
    jobs: options.Jobs = None,
    *,
    target: Target,
) -> None:
    """Play scenarios and save the certified incidents. Prints their folders."""
    wanted = recipe(difficulty, window, fixed_names, cluster_decoys=target.cluster_wide)
    draws = choose(scenarios, seed, count, wanted, app)
    endings = _play(_provider(target, draws, folder), draws, folder, jobs, None)
    for ending in endings:
        if ending.phase == "Certified":
            print(folder / str(ending.folder))
    _raise_failures(endings, folder)


@with_target
def prove(
    source: Annotated[str, typer.Argument(metavar="SCENARIO", help="A scenario file, or a built-in name.")],
    plays: Annotated[int, typer.Option(min=1, metavar="N", help="Seeds to play it with.")] = 3,
    seed: options.Seed = None,
    difficulty: options.Difficulty = options.DifficultyChoice.normal,
    app: options.App = None,
    folder: options.Folder = None,
    jobs: options.Jobs = None,
    *,
    target: Target,
) -> None:
    """Check a scenario on many seeds without a cluster, then play it on a few, and print each certificate."""
    from kubedrill.formats.incident import certificate_in

    wanted = recipe(difficulty, "30s", False, cluster_decoys=target.cluster_wide)
    drawn = choose([source], seed, max(plays, _DRY_SEEDS), wanted, app)
    progress(f"It gives a plan for each of {len(drawn)} seeds")
    folder = folder or options.new_run()
    endings = _play(_provider(target, drawn, folder), drawn[:plays], folder, jobs, None)
    for ending in endings:
        out.print(plain(f"{_label(ending)}: {ending.phase.lower()}"))
        for part in certificate_in(folder / ending.folder) if ending.folder else ():
            out.print(plain(f"  {'' if part.passed else 'NOT '}{part.name}: {part.finding}"))
    _raise_failures(endings, folder)
    out.print(plain(f"Proven on {plays} seeds. Saved in {folder}"))


def operator(
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where incidents and trials go.")],
    jobs: options.Jobs = None,
    sandbox_choice: options.Sandbox = options.SandboxChoice.auto,
) -> None:
    """Serve the Incidents and Trials that you apply to the cluster from `cluster up`, until Ctrl-C."""
    from kubedrill.cluster import providers
    from kubedrill.operator.installation import has_operator
    from kubedrill.operator.runtime import Settings, operating
    from kubedrill.operator.sandboxes import open_sandbox
    from kubedrill.operator.sweeping import sweep

    cluster = providers.kept()
    jobs = jobs or options.default_jobs(cluster.provider)
    if has_operator(kube := cluster.connect()):
        raise BadInput("the cluster has an operator of its own, which serves these resources")
    paths.require_writable(folder)
    sweep(kube, progress)
    with (
        open_sandbox(progress, sandbox_choice) as sandbox,
        operating(kube, Settings(folder, jobs, sandbox, allow_cluster_wide=True)) as running,
    ):
        progress("Serving. `kubectl get incidents,trials` shows the work.")
        while True:
            time.sleep(2)
            running.check()


def _provider(target: Target, draws: list["Draw"], folder: Path) -> "Provider":
    from kubedrill.operator.handlers.incidents import require_allowed
    from kubedrill.operator.hosting import ONLY_ON_OURS

    for draw in draws:
        if draw.plan.app and target.context:
            raise BadInput(ONLY_ON_OURS)
        require_allowed(draw, target.cluster_wide)
    provider = target.provider()
    paths.require_writable(folder)
    return provider


def _play(
    provider: "Provider", draws: list["Draw"], folder: Path, jobs: int | None, trials: "Trials | None"
) -> list["Update"]:
    from kubedrill.operator.admission import WAITING_FOR
    from kubedrill.operator.batch import play_batch

    with counting(len(draws), "incidents") as counter, connected(provider, draws) as kube:

        def report(update: "Update") -> None:
            if update.kind == "Incident" and update.phase in _STYLES:
                counter.advance()
            if update.phase not in ("Pending", "Running") or update.message.startswith(WAITING_FOR):
                progress(
                    f"{_label(update)}: {update.phase.lower()}, {update.message}",
                    _STYLES.get(update.phase, ""),
                )

        return play_batch(
            kube,
            draws,
            out=folder,
            jobs=jobs or options.default_jobs(provider.name),
            trials=trials,
            report=report,
        )


def _raise_failures(endings: list["Update"], folder: Path) -> None:
    lines = [
        f"\n  {_label(ending)}: {ending.message}"
        + (f" (see {folder / ending.folder})" if ending.folder else "")
        for ending in endings
        if ending.phase in ("Refused", "Failed")
    ]
    if all(ending.phase == "Skipped" for ending in endings):
        raise KubedrillError(
            "every scenario was skipped. `kubedrill cluster install --add` can meet some needs."
        )
    if lines:
        raise KubedrillError(f"not all of the work succeeded:{''.join(lines)}")


def _label(update: "Update") -> str:
    return f"{update.draw.scenario}, seed {update.draw.seed}"
