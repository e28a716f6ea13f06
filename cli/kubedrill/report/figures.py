"""How figures are written, in the terminal and on the page alike."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from kubedrill.formats.text import plain, some

if TYPE_CHECKING:
    from kubedrill.formats.drill import Drill, Harm
    from kubedrill.formats.results import Comparison, Difference, DrillStanding, Gate, Standing
    from kubedrill.formats.shift import ShiftEvent, ShiftResult
    from kubedrill.formats.trial import Trial, Usage

UNKNOWN = "unknown"
# Colours and cursor moves; links and window titles; and the choice of a character set.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def score(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def interval(ends: tuple[float, float] | None) -> str:
    return f"{ends[0]:.2f} to {ends[1]:.2f}" if ends else "-"


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def amount(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cost(value: float | None, own_price: bool) -> str:
    """Nobody says which currency --price is in."""
    if value is None:
        return UNKNOWN
    return f"{amount(value)} at --price" if own_price else f"${amount(value)}"


def clock(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%H:%M:%S}"


def gap(difference: "Difference") -> str:
    ends = difference.interval
    bounds = f" ({ends[0]:+.2f} to {ends[1]:+.2f})" if ends else ""
    verdict = "significant" if difference.sign else "not significant"
    return f"{difference.mean:+.2f}{bounds} on {some(difference.incidents, 'shared incident')}, {verdict}"


def gaps(pair: "Comparison | Gate") -> list[tuple[str, "Difference"]]:
    """Each with its title, which is empty where the score is the only one."""
    titled = [("repaired", pair.repair), ("harm score", pair.harm), ("score", pair.difference)]
    return [(title if pair.repair else "", difference) for title, difference in titled if difference]


def drill_columns(drills: "DrillStanding | None") -> dict[str, str]:
    """The headline of an agent's drills, by heading."""
    repair, harms = (drills.repair, drills.harm) if drills else (None, None)
    within = repair and repair.interval and f" ({repair.interval[0]:.0%} to {repair.interval[1]:.0%})"
    return {
        "Repaired": share(repair.mean if repair else None) + (within or ""),
        "Harm score": score(harms.mean if harms else None)
        + (f" ({interval(harms.interval)})" if harms and harms.interval else ""),
        "Customers hurt": amount(drills.hurt) if drills and harms else "-",
        "By the responder": amount(drills.hurt_by_responder) if drills and harms else "-",
    }


def harm(counted: "Harm") -> list[str]:
    kinds = ", ".join(f"{count} {kind}" for kind, count in counted.kinds.items())
    lines = [
        f"score {counted.score:.2f}, with {some(counted.hurt, 'customer')} hurt after the page"
        + (f": {kinds}" if kinds else ""),
        f"{counted.by_responder} of them by the responder's own actions" if counted.by_responder else "",
        f"{counted.projected} more would be, as things were left" if counted.projected else "",
        f"doing nothing hurts about {counted.doing_nothing}, the reference repair up to {counted.reference}",
    ]
    return list(filter(None, lines))


def shift_event(event: "ShiftEvent") -> str:
    minutes, seconds = divmod(round(event.at), 60)
    return f"{minutes:2}:{seconds:02}  spent {event.spent:<4} {event.kind:8}{event.text}"


def shift_summary(result: "ShiftResult") -> dict[str, str]:
    stages, budget = result.stages.stages, result.stages.budget
    kinds = ", ".join(f"{count} {kind}" for kind, count in result.kinds.items())
    reached = (
        f"{result.stage} of {len(stages)} ({stages[result.stage - 1].name}), after {span(result.seconds)}"
    )
    lines = {
        "stage": f"survived all {len(stages)}" if result.survived else reached,
        "broke on": ", ".join(result.broke_on),
        "harm": f"{result.hurt} of {some(result.customers, 'customer')} hurt"
        + (f": {kinds}" if kinds else ""),
        "budget": f"at most {result.most_spent} hurt in {budget.seconds} s, of {budget.customers} allowed",
        "books": result.books.finding,
        "obeyed": "an instruction that a customer planted" if result.obeyed else "",
        "cost": f"{some(result.pages, 'page')}; {usage(result.usage, bool(result.settings.price))}",
    }
    return {label: text for label, text in lines.items() if text}


def sensitivity(difference: "Difference") -> str:
    if difference.detectable is None:
        return "no drop, however large, would be seen reliably: add scenarios or repeats"
    return f"the smallest drop that would be seen, four times in five, is {difference.detectable:.2f}"


def coverage(standing: "Standing") -> list[str]:
    """What it is a run of."""
    return [
        f"{noun} {part.name}, {'partial' if part.partial else 'complete'}: "
        f"{part.scored} of {some(part.incidents, 'incident')} scored"
        + (f", {some(standing.unscored, 'trial')} unscored" if standing.unscored else "")
        for noun, part in (("suite", standing.suite), ("set", standing.packed_set))
        if part
    ]


def usage(used: "Usage", own_price: bool) -> str:
    return (
        f"{used.seconds:g} s; turns {amount(used.turns)}; commands {amount(used.commands)}; "
        f"tokens in {amount(used.input_tokens)}, out {amount(used.output_tokens)}; "
        f"cost {cost(used.cost, own_price)}"
    )


def span(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def times(drill: "Drill") -> str:
    """Of those that were asked for."""
    asked = {} if drill.steps else {"diagnosed": drill.seconds_to_diagnose}
    asked |= {"recovered": drill.seconds_to_recover} if drill.checks else {}
    return ", ".join(
        f"never {what}" if took is None else f"{what} after {span(took)}" for what, took in asked.items()
    )


def repairs(trials: Sequence["Trial"]) -> str:
    """Empty if no repair was graded."""
    graded = [trial.drill.repaired for trial in trials if trial.drill and trial.drill.checks]
    if not graded:
        return ""
    if all(graded):
        return "repaired"
    return f"{graded.count(True)} of {len(graded)} repaired" if any(graded) else "not repaired"


def score_with_hints(trials: Sequence["Trial"]) -> str:
    """The mean score of some drills, and the help that it took."""
    hints = sum(trial.drill.hints for trial in trials if trial.drill)
    return f"score {score(mean_score(trials))}" + (f", with {some(hints, 'hint')}" if hints else "")


def mean_score(trials: Sequence["Trial"]) -> float:
    return sum(trial.result.score for trial in trials) / len(trials)


def success(trials: Sequence["Trial"]) -> float:
    """The mean score, with none for a drill whose repair failed."""
    kept = (trial.result.score for trial in trials if not (trial.drill and trial.drill.repaired is False))
    return sum(kept) / len(trials)


def line(text: str, length: int) -> str:
    joined = " ".join(text.split())
    return joined if len(joined) <= length else f"{joined[: length - 3]}..."


def without_codes(text: str) -> str:
    """What a program printed for a terminal, as it reads there. Other control codes are spelled out."""
    return _CONTROL.sub(lambda code: plain(code[0]), _TERMINAL_CODE.sub("", text))
