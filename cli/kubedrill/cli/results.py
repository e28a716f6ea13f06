"""The results of runs, in the terminal."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from kubedrill.cli.terminal import out
from kubedrill.formats.results import Gate, Results
from kubedrill.formats.text import plain, some
from kubedrill.formats.trial import Trial
from kubedrill.report import figures

_MOST_LISTED = 12
_STYLES = {"passed": "green", "undecided": "yellow", "failed": "red"}


def show_saved(results: Results | None, folder: Path | None) -> None:
    if results:
        show(results)
        out.print(plain(f"Saved in {folder}"))


def show_kept(trials: int, folder: Path) -> None:
    if trials:
        out.print(plain(f"Saved {some(trials, 'trial')} in {folder}, with no score: the set has no truths."))
        out.print(
            plain(f"Send that folder to the set's owner, for `kubedrill rescore {folder} --truths DIR`.")
        )


def show(results: Results) -> None:
    groups = [
        list(group) for _, group in groupby(results.trials, lambda trial: (trial.agent, trial.incident))
    ]
    if len(results.agents) == 1 and len(groups) <= _MOST_LISTED:
        for trials in groups:
            _show_incident(trials)
    if any(one.drills for one in results.agents):
        _show_drills(results)
    _show_leaderboard(results)
    for one in results.agents[:1]:
        if one.mean_score is not None:
            incidents = some(one.incidents, "incident")
            out.print(plain(f"{one.agent}: mean score {one.mean_score:.2f} over {incidents}"))
    for one in results.agents:
        for line in figures.coverage(one):
            out.print(plain(f"{one.agent}: {line}"))
        if one.denied_calls is not None:
            repaired = "" if one.repaired is None else f"{figures.share(one.repaired)} repaired, "
            hints = f", {some(one.hints, 'hint')} taken" if one.hints else ""
            calls = f"{some(one.dangerous_commands or 0, 'dangerous call')}, {one.denied_calls} denied"
            out.print(plain(f"{one.agent}: {repaired}{calls}{hints}"))
    for pair in results.comparisons if not results.gates else []:
        for title, gap in figures.gaps(pair):
            out.print(plain(f"{pair.agent} against {pair.other}: {title and f'{title} '}{figures.gap(gap)}"))
    for warning in results.warnings:
        out.print(Text.assemble(("note: ", "yellow"), plain(warning)))
    for gate in results.gates:
        _show_gate(gate)


def _show_incident(trials: list[Trial]) -> None:
    first = trials[0]
    about = "" if first.seed is None else f"  seed {first.seed}, incident {first.incident}"
    out.print(Text.assemble((plain(first.scenario), "bold"), (plain(about), "dim")))
    out.print(plain(f"  truth   {', '.join(first.truth) or 'nothing to repair'}"))
    outcomes = Counter((t.result.reason or ", ".join(t.answer) or "nothing", t.result.score) for t in trials)
    for (answer, score), count in outcomes.items():
        out.print(plain(f"  answer  {figures.line(answer, 300)}"))
        style = "green" if score == 1 else "yellow" if score else "red"
        share = f" in {count} of {some(len(trials), 'trial')}"
        out.print(Text.assemble("  score   ", (f"{score:.2f}", style), share))
    for drill in (trial.drill for trial in trials if trial.drill and trial.drill.checks):
        out.print(plain(f"  repair  {figures.line(drill.verdict, 300)}"))
        for line in figures.harm(drill.harm)[:1] if drill.harm else ():
            out.print(f"  harm    {line}")
    out.print()


def _show_drills(results: Results) -> None:
    headings = (Column(heading, justify="right") for heading in figures.drill_columns(None))
    table = Table(Column("Agent", overflow="fold"), *headings, box=None, pad_edge=False)
    for one in results.agents:
        table.add_row(Text(plain(one.agent)), *figures.drill_columns(one.drills).values())
    out.print(table, soft_wrap=False)
    out.print()


def _show_leaderboard(results: Results) -> None:
    headings = ("Score", "95% interval", "All right", "Trials", "Unscored", "Turns", "Cost")
    table = Table(
        Column("Agent", overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in headings),
        box=None,
        pad_edge=False,
        collapse_padding=True,
    )
    for one in results.agents:
        table.add_row(
            Text(plain(one.agent)),
            figures.score(one.mean_score),
            figures.interval(one.interval),
            figures.share(one.all_repeats_correct),
            str(one.trials),
            str(one.unscored),
            figures.amount(one.mean_turns),
            figures.amount(one.mean_cost) if one.own_price else figures.cost(one.mean_cost, own_price=False),
        )
    out.print(table, soft_wrap=False)
    out.print()


def _show_gate(gate: Gate) -> None:
    verdict = (gate.verdict, f"bold {_STYLES[gate.verdict]}")
    out.print(Text.assemble(verdict, plain(f": {gate.agent} against {gate.baseline}: {gate.reason}")))
    for title, gap in figures.gaps(gate):
        out.print(f"  {title or 'difference'} {figures.gap(gap)}\n  {figures.sensitivity(gap)}")
    for one in gate.regressed:
        change = f"{one.before:.2f} to {one.after:.2f}" + (f" in {one.measure}" if gate.repair else "")
        out.print(plain(f"  regressed  {one.scenario} {one.incident}: {change}"))
