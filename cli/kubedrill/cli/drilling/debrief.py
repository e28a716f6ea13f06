"""What is said in the terminal once a drill is over."""

from collections.abc import Sequence
from itertools import groupby
from textwrap import indent

from rich.table import Column, Table
from rich.text import Text

from kubedrill.cli.report import figures
from kubedrill.cli.terminal import out, plain
from kubedrill.formats.drill import Drill
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.trial import ROLES, Trial
from kubedrill.operator.planning.draws import Draw


def summary(outcome: Trial | KubedrillError) -> str:
    if isinstance(outcome, KubedrillError):
        return f"unscored, {outcome}"
    assert outcome.drill
    repair = outcome.drill.failure or ("repaired" if outcome.drill.checks else "read-only")
    return repair if outcome.drill.steps else f"scored {outcome.result.score:.2f}, {repair}"


def of_person(trial: Trial, story: str) -> None:
    drill, result = _heading(trial), trial.result
    _rows("what", [story])
    _rows("truth", trial.truth)
    _rows("you said", [f"{one.name}, {ROLES[one.role]}" for one in result.verdicts] or [result.reason or ""])
    _rows("score", [f"{result.score:.2f}, with {figures.some(drill.hints, 'hint')}"])
    _rows("you", drill.changed or ["changed nothing"])
    _ending(trial, drill)


def of_runbook(trial: Trial, *, with_output: bool) -> None:
    drill = _heading(trial)
    for step in drill.steps:
        title = f"Step {step.number}, line {step.line}" + (f", {step.title}" if step.title else "")
        took = "" if step.skipped else f" ({step.seconds:g} s)"
        style = "red" if step.failure or step.harm else "" if step.changed else "dim"
        out.print(Text.assemble("  ", (plain(title), "bold"), f"{took}: ", (plain(step.verdict), style)))
        if step.output.strip() and (with_output or step.failure):
            out.print(plain(indent(step.output.rstrip().expandtabs(), "    | ", lambda _: True)))
        if step.number == drill.recovered_after:
            out.print(Text("  Service recovered after this step.", "green"))
    _rows("truth", trial.truth)
    _ending(trial, drill)


def coverage(outcomes: Sequence[tuple[Draw, Trial | KubedrillError]]) -> None:
    headings = (
        Column(heading, justify="right", no_wrap=True) for heading in ("Passed", "Repaired", "Unscored")
    )
    table = Table(Column("Scenario", no_wrap=True), *headings, "Failing steps", box=None, pad_edge=False)
    for scenario, group in groupby(outcomes, lambda pair: pair[0].scenario):
        tried = [outcome for _, outcome in group]
        drills = [one.drill for one in tried if isinstance(one, Trial) and one.drill]
        failing = sorted({step.number for drill in drills for step in drill.steps if step.failure})
        table.add_row(
            scenario,
            f"{sum(not drill.failure for drill in drills)} of {len(tried)}",
            str(sum(bool(drill.repaired) for drill in drills)),
            str(len(tried) - len(drills)),
            ", ".join(map(str, failing)) or "-",
        )
    out.print(table, soft_wrap=False)
    out.print()


def _heading(trial: Trial) -> Drill:
    assert trial.drill
    out.print(Text.assemble((plain(trial.scenario), "bold"), (f"  seed {trial.seed}", "dim")))
    return trial.drill


def _ending(trial: Trial, drill: Drill) -> None:
    _rows("time", [figures.times(drill)])
    dangerous = trial.usage.dangerous or []
    _rows(
        "calls",
        [f"{drill.calls}, with {len(drill.denied)} denied and {len(dangerous)} dangerous", *dangerous[:10]],
    )
    if drill.checks:
        checks = [f"{'' if check.passed else 'NOT '}{check.name}: {check.finding}" for check in drill.checks]
        _rows(
            "repair",
            ["passed" if drill.repaired else "failed", *checks],
            "green" if drill.repaired else "red",
        )
    _rows("reference", [drill.reference])
    out.print()


def _rows(label: str, lines: Sequence[str], style: str = "") -> None:
    for index, line in enumerate(lines):
        out.print(Text.assemble(f"  {'' if index else label:10}", (plain(line), "" if index else style)))
