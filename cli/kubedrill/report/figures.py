"""How figures are written, in the terminal and on the page alike."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kubedrill.formats.drill import Drill
    from kubedrill.formats.results import Difference, Standing
    from kubedrill.formats.trial import Usage

UNKNOWN = "unknown"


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


def clock(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%H:%M:%S}"


def gap(difference: "Difference") -> str:
    ends = difference.interval
    bounds = f" ({ends[0]:+.2f} to {ends[1]:+.2f})" if ends else ""
    verdict = "significant" if difference.sign else "not significant"
    return f"{difference.mean:+.2f}{bounds} on {some(difference.incidents, 'shared incident')}, {verdict}"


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


def usage(used: "Usage") -> str:
    return (
        f"{used.seconds:g} s; turns {amount(used.turns)}; commands {amount(used.commands)}; "
        f"tokens in {amount(used.input_tokens)}, out {amount(used.output_tokens)}; cost {amount(used.cost)}"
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


def some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def line(text: str, length: int) -> str:
    joined = " ".join(text.split())
    return joined if len(joined) <= length else f"{joined[: length - 3]}..."
