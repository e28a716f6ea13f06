"""Results as Markdown, short enough for a comment on a pull request."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from kubedrill.formats.results import Gate, Results, Standing
from kubedrill.formats.text import some
from kubedrill.formats.trial import Trial
from kubedrill.report import figures

_MOST_CHARACTERS = 65_536  # GitHub refuses a longer comment.
_MOST_ROWS = 50


def comment(results: Results) -> str:
    rows = _MOST_ROWS
    while len(text := "\n\n".join(_blocks(results, rows)) + "\n") > _MOST_CHARACTERS and rows > 1:
        rows //= 2
    return text


def _blocks(results: Results, most: int) -> Iterator[str]:
    yield "## kubedrill results"
    for gate in results.gates[:most]:
        yield from _gate(gate, most)
    yield _leaderboard(results.agents, most)
    covered = [(one.agent, line) for one in results.agents for line in figures.coverage(one)]
    notes = [f"- {_code(agent)}: {_code(line)}" for agent, line in covered]
    if notes := notes + [f"- Note: {_code(warning, 500)}" for warning in results.warnings]:
        yield _limited(notes, most)
    if results.comparisons and not results.gates:
        pairs = (
            [_code(pair.agent), _code(pair.other), f"{title} {figures.gap(gap)}".strip()]
            for pair in results.comparisons
            for title, gap in figures.gaps(pair)
        )
        yield _table(["Agent", "Against", "Difference, with its 95% interval"], pairs, most)
    if results.trials:
        yield _folded("Incidents, worst first", _incidents(results, most))


def _gate(gate: Gate, most: int) -> Iterator[str]:
    sides = f"{_code(gate.agent)} against {_code(gate.baseline)}"
    yield f"**{gate.verdict.capitalize()}.** {sides}: {_code(gate.reason, 500)}."
    for title, gap in figures.gaps(gate):
        yield f"The difference{title and f' in {title}'} is {figures.gap(gap)}; {figures.sensitivity(gap)}."
    if gate.regressed:
        rows = (
            [
                _code(one.scenario),
                _code(one.incident),
                *map(figures.score, (one.before, one.after)),
                one.measure,
            ]
            for one in gate.regressed
        )
        table = _table(["Scenario", "Incident", "Before", "After", "In"], rows, most)
        incidents = len({one.incident for one in gate.regressed})
        yield _folded(f"{some(incidents, 'incident')} regressed", table)


def _leaderboard(agents: Sequence[Standing], most: int) -> str:
    drilled = any(one.hints is not None for one in agents)
    rows = [
        {
            "Agent": _code(one.agent),
            **(figures.drill_columns(one.drills) if any(other.drills for other in agents) else {}),
            "Score": f"**{figures.score(one.mean_score)}**",
            "95% interval": figures.interval(one.interval),
            **({"Hints": str(one.hints or 0)} if drilled else {}),
            "Trials": str(one.trials),
            "Unscored": str(one.unscored),
            "Cost of a trial": figures.cost(one.mean_cost, one.own_price),
        }
        for one in agents
    ]
    return _table(list(rows[0]), (list(row.values()) for row in rows), most)


def _incidents(results: Results, most: int) -> str:
    found: dict[tuple[str, str], dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for trial in results.trials:
        found[trial.scenario, trial.incident][trial.agent].append(trial)
    agents = [one.agent for one in results.agents][:most]
    worst_first = sorted(found, key=lambda key: (min(map(figures.success, found[key].values())), key))
    rows = ([*map(_code, key), *(_outcome(found[key][agent]) for agent in agents)] for key in worst_first)
    return _table(["Scenario", "Incident", *map(_code, agents)], rows, most)


def _outcome(trials: Sequence[Trial]) -> str:
    if not any(trial.drill for trial in trials):
        return figures.score(figures.mean_score(trials) if trials else None)
    return "; ".join(filter(None, [figures.repairs(trials), figures.score_with_hints(trials)]))


def _table(headings: list[str], rows: Iterable[list[str]], most: int) -> str:
    lines = [
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
        for row in (headings, ["---"] * len(headings), *rows)
    ]
    return _limited(lines, most + 2)


def _limited(lines: list[str], most: int) -> str:
    return "\n".join(lines[:most]) + (f"\n\nAnd {len(lines) - most} more." if lines[most:] else "")


def _folded(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{content}\n\n</details>"


def _code(text: str, length: int = 80) -> str:
    """Only in a code span does GitHub make no link of an address, a #number or an @name."""
    shown = figures.line(figures.without_codes(text), length)
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence} {shown} {fence}" if "`" in shown or not shown else f"`{shown}`"
