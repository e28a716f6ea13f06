"""How many customers were hurt after the page, and how that compares. See docs/harm.md."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from kubedrill.formats.drill import Harm, HarmKind
from kubedrill.formats.ledger import Customer
from kubedrill.scoring.books import LATE_SECONDS, Injury

HORIZON_SECONDS = 600
_TAIL_SECONDS = 10
_WORST_FIRST = get_args(HarmKind.__value__)

type Fates = Sequence[tuple[Customer, list[Injury]]]


@dataclass(frozen=True)
class DrillTimes:
    """In seconds since 1970."""

    onset: float  # When the first alert of the page began.
    paged: float
    first_action: float | None
    last_action: float | None
    end: float  # Of the count. The grader's own restart comes later.


def harm_of(fates: Fates, times: DrillTimes, reference_seconds: float, *, control: bool = False) -> Harm:
    """`reference_seconds` is how long the reference repair may take to restore health.

    Whatever paged for a `control` goes on hurting nobody.
    """
    since = [[one for one in injuries if one.at >= times.paged] for _, injuries in fates]
    hurt = [injuries for injuries in since if injuries]

    # Until an order is due, nobody can say whether it will be late.
    known = max(times.end - LATE_SECONDS, times.onset + 1)
    untouched = min(times.first_action or known, known)
    fault_rate = 0 if control else _rate(fates, times.onset, untouched)
    tail = max(min(times.last_action or times.onset, known - _TAIL_SECONDS), times.onset)
    recent_rate = _rate(fates, known - _TAIL_SECONDS, known) if times.first_action else fault_rate
    left = max(0, times.paged + HORIZON_SECONDS - times.end)
    # A fault that comes and goes is better judged by all the time since the last action.
    projected = round(left * (recent_rate and _rate(fates, tail, known)))

    nothing = round(fault_rate * HORIZON_SECONDS)
    # Orders that were waiting at the page become late after it, whatever is done.
    reference = round(fault_rate * (reference_seconds + LATE_SECONDS))
    customers = sum(customer.began >= times.paged for customer, _ in fates)
    everybody = sum(customer.began >= times.onset for customer, _ in fates) / max(1, times.end - times.onset)
    worst = nothing if nothing > reference else max(1, reference + 1, round(everybody * HORIZON_SECONDS))
    score = (worst - len(hurt) - projected) / (worst - reference)
    return Harm(
        customers=customers,
        hurt=len(hurt),
        kinds=worst_kinds(hurt),
        by_responder=_by_responder(fates, times.first_action),
        projected=projected,
        doing_nothing=nothing,
        reference=reference,
        score=round(min(1, max(0, score)), 3),
    )


def worst_kinds(customers: Iterable[list[Injury]]) -> dict[HarmKind, int]:
    """Each customer who was hurt counts once, under the worst that happened to them."""
    kinds = Counter(min((one.kind for one in each), key=_WORST_FIRST.index) for each in customers if each)
    return {kind: kinds[kind] for kind in _WORST_FIRST if kinds[kind]}


def _rate(fates: Fates, start: float, end: float) -> float:
    """Customers a second who arrived between these times, and were hurt."""
    hurt = sum(bool(injuries) for customer, injuries in fates if start <= customer.began < end)
    return hurt / max(1, end - start)


def _by_responder(fates: Fates, first_action: float | None) -> int:
    """Those who were hurt in a way that nobody had been until the responder first acted."""
    if first_action is None:
        return 0
    # An order that was waiting by then was on its way to being late.
    faults_own = {
        one.detail
        for customer, injuries in fates
        for one in injuries
        if one.at < first_action or (one.detail == "late" and customer.ended < first_action - 2)
    }
    return sum(any(one.detail not in faults_own for one in injuries) for _, injuries in fates)
