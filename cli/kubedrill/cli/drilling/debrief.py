"""What is said in the terminal once a drill is over. Each of these raises if the command has failed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from textwrap import indent

from rich.table import Column, Table
from rich.text import Text

from kubedrill.cli.results import show_saved
from kubedrill.cli.terminal import out
from kubedrill.formats.drill import Drill
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.text import plain, some
from kubedrill.formats.trial import ROLES, Trial
from kubedrill.operator.status import Condition
from kubedrill.planning.draws import Draw
from kubedrill.report import figures
from kubedrill.workflows.outcomes import Completed, Outcome


def of_person(done: Completed, story: str) -> None:
    done.raise_for_failure()
    trial = done.outcomes[0].trial
    assert trial
    drill, result = _heading(trial), trial.result
    _rows("what", [story])
    _rows("truth", trial.truth or ["nothing to repair"])
    _rows(
        "you said",
        [f"{one.name}, {ROLES[one.role]}" for one in result.verdicts] or [result.reason or "no cause"],
    )
    _rows("score", [f"{result.score:.2f}, with {some(drill.hints, 'hint')}"])
    _rows("you", drill.changed or ["changed nothing"])
    _ending(trial, drill)
    out.print(plain(f"Saved in {done.folder}"))
    if drill.failure:
        raise SystemExit(1)


def of_agent(done: Completed) -> None:
    show_saved(done.results, done.folder)
    done.raise_for_failure()


def of_runbook(done: Completed) -> None:
    alone = len(done.outcomes) == 1
    for outcome in done.outcomes:
        if outcome.trial and (alone or not outcome.trial.result.score):
            _steps(outcome.trial, with_output=alone)
    _coverage(done.outcomes)
    out.print(plain(f"Saved in {done.folder}"))
    done.raise_for_failure()


def of_fairness(checked: Iterable[tuple[Draw, list[Condition] | str]], total: int) -> None:
    """Each line is printed as its check ends, since the whole catalogue takes hours."""
    unfair = set()
    for draw, found in checked:
        if isinstance(found, str):
            out.print(plain(f"{draw.label}: UNKNOWN: {found}"))
            unfair.add(draw.label)
            continue
        for condition in found:
            out.print(plain(f"{draw.label}: {'' if condition.holds else 'WRONG: '}{condition.message}"))
            unfair |= set() if condition.holds else {draw.label}
    if unfair:
        raise KubedrillError(
            f"{len(unfair)} of {total} are not shown to be fair: {'; '.join(sorted(unfair))}"
        )
    out.print(f"All {total} make fair drills")


def _steps(trial: Trial, *, with_output: bool) -> None:
    drill = _heading(trial)
    if use := drill.runbook:
        _rows("runbook", [f"{use.name or 'none'}, for {use.alert}"])
    for step in drill.steps:
        title = f"Step {step.number}, line {step.line}" + (f", {step.title}" if step.title else "")
        took = "" if step.skipped else f" ({step.seconds:g} s)"
        style = (
            "red"
            if step.failure or step.harm
            else ""
            if step.changed or step.shows or step.remarks
            else "dim"
        )
        out.print(Text.assemble("  ", (plain(title), "bold"), f"{took}: ", (plain(step.verdict), style)))
        if step.output.strip() and (with_output or step.failure):
            out.print(plain(indent(step.output.rstrip().expandtabs(), "    | ", lambda _: True)))
        if step.number == drill.recovered_after:
            out.print(Text("  Service recovered after this step.", "green"))
    if use:
        _rows("not taken", use.not_taken)
        found = [f"{root}: {f'step {at}' if at else 'in no step'}" for root, at in use.evidence.items()]
        _rows("evidence", found)
    _rows("truth", trial.truth)
    _ending(trial, drill)


def _coverage(outcomes: Sequence[Outcome]) -> None:
    counted = ("Passed", "Found", "Repaired", "Unscored")
    headings = [Column(heading, justify="right", no_wrap=True) for heading in counted]
    runbook = Column("Runbook", overflow="fold")
    table = Table(
        Column("Scenario", no_wrap=True), runbook, *headings, "Failing steps", box=None, pad_edge=False
    )
    rows = defaultdict[tuple[str, str], list[Drill | None]](list)
    for outcome in outcomes:
        drill = outcome.trial.drill if outcome.trial else None
        use = drill.runbook if drill else None
        rows[outcome.scenario, (use.name or f"none for {use.alert}") if use else "-"].append(drill)
    for (scenario, name), tried in rows.items():
        drills = [drill for drill in tried if drill]
        failing = sorted({step.number for drill in drills for step in drill.steps if step.failure})
        table.add_row(
            scenario,
            Text(plain(name)),
            f"{sum(not drill.failure for drill in drills)} of {len(tried)}",
            str(sum(bool(drill.runbook and drill.runbook.found) for drill in drills)),
            str(sum(bool(drill.repaired) for drill in drills)) if any(one.checks for one in drills) else "-",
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
    _rows("time", [times] if (times := figures.times(drill)) else [])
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
    _rows("harm", figures.harm(drill.harm) if drill.harm else [])
    _rows("reference", [drill.reference])
    out.print()


def _rows(label: str, lines: Sequence[str], style: str = "") -> None:
    for index, line in enumerate(lines):
        out.print(Text.assemble(f"  {'' if index else label:10}", (plain(line), "" if index else style)))
