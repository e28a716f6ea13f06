"""Blind baselines: shortcuts that name a cause without investigating. See docs/audit.md.

Each is as strong as its name allows. Where one scores well, the incidents are at fault.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from math import inf

from .objects import History, governs, name_of, unhealthy_all_along
from .reading import Snapshot

COMMONEST_ANSWER = "commonest-answer"


def newest_change(snapshot: Snapshot) -> list[str]:
    return _best(snapshot, _changed(snapshot), onset=inf)


def change_before_alert(snapshot: Snapshot) -> list[str]:
    return _best(snapshot, _changed(snapshot))


def change_before_failure(snapshot: Snapshot) -> list[str]:
    """A span that failed before anything changed is noise, and a paged service's failure is surely not."""
    calm = min((history.changes[0] for history in snapshot.changed), default=inf)
    failures = [
        (service not in snapshot.alerting, time)
        for (service, _), time in snapshot.first_failures.items()
        if time >= calm
    ]
    return _best(snapshot, _changed(snapshot), onset=min(failures)[1] if failures else None)


def change_near_service(snapshot: Snapshot) -> list[str]:
    hops = _hops(snapshot, snapshot.alerting)
    placed = [(hops[name], workload) for name, workload in snapshot.workloads.items() if name in hops]

    def distance(history: History) -> float:
        return min((far for far, one in placed if one is history or governs(history, one)), default=inf)

    return _best(snapshot, {history.name: distance(history) for history in snapshot.changed})


def every_change(snapshot: Snapshot) -> list[str]:
    return sorted(_changed(snapshot))


def unhealthy_pod(snapshot: Snapshot) -> list[str]:
    """What was in trouble before the window began comes last."""
    pods = snapshot.unhealthy_pods
    standing = {snapshot.owner(pod.name) for pod in pods if unhealthy_all_along(pod)}
    return _best(snapshot, {owner: owner in standing for owner in (snapshot.owner(pod.name) for pod in pods)})


def alerted_service(snapshot: Snapshot) -> list[str]:
    """Failures travel up to the callers, so of several the one that calls the fewest others is named."""
    return _best(
        snapshot,
        {
            snapshot.workloads[name].name: len(
                _hops(snapshot, [name], upward=False).keys() & snapshot.alerting
            )
            for name in snapshot.alerting & snapshot.workloads.keys()
        },
    )


def alerted_object(snapshot: Snapshot) -> list[str]:
    """What was in trouble before the window began comes last."""
    return _best(snapshot, dict(snapshot.warned_of))


def most_warnings(snapshot: Snapshot) -> list[str]:
    involved = (event["involvedObject"] for event in snapshot.warnings)
    counts = Counter(snapshot.owner(name_of(one["kind"], one)) for one in involved)
    return _best(snapshot, {name: -count for name, count in counts.items()})


def rarest_kind(snapshot: Snapshot) -> list[str]:
    counts = Counter(history.kind for history in snapshot.changed)
    return _best(snapshot, {history.name: counts[history.kind] for history in snapshot.changed})


def commonest_kind(snapshot: Snapshot) -> list[str]:
    counts = Counter(history.kind for history in snapshot.changed)
    return _best(snapshot, {history.name: -counts[history.kind] for history in snapshot.changed})


def commonest_answer(snapshot: Snapshot, guess: str = "") -> list[str]:
    """`guess` is a Kind/name. With none to go by, it is the workload that has the most callers."""
    if guess:
        cluster_wide = f"cluster/{guess}".lower() in map(str.lower, snapshot.histories)
        return [f"{'cluster' if cluster_wide else snapshot.namespace}/{guess}"]
    callers = Counter(edge["target"] for edge in snapshot.edges)
    return _best(snapshot, {history.name: -callers[name] for name, history in snapshot.workloads.items()})


BASELINES: dict[str, Callable[[Snapshot], list[str]]] = {
    "newest-change": newest_change,
    "change-before-alert": change_before_alert,
    "change-before-failure": change_before_failure,
    "change-near-service": change_near_service,
    "every-change": every_change,
    "unhealthy-pod": unhealthy_pod,
    "alerted-service": alerted_service,
    "alerted-object": alerted_object,
    "most-warnings": most_warnings,
    "rarest-kind": rarest_kind,
    "commonest-kind": commonest_kind,
    COMMONEST_ANSWER: commonest_answer,
}


def _changed(snapshot: Snapshot) -> dict[str, float]:
    return {history.name: 0 for history in snapshot.changed}


def _best(snapshot: Snapshot, ranks: dict[str, float], onset: float | None = None) -> list[str]:
    """The one name of the lowest rank, since naming all that tie scores no more than picking one at random.

    A tie goes to the last change before the onset, by default the first page; then to the first after it.
    """
    if onset is None:
        onset = snapshot.pages[0].since if snapshot.pages else inf

    def timing(name: str) -> tuple[bool, float]:
        times = snapshot.histories[name].changes if name in snapshot.histories else []
        return min(((False, -t) if t <= onset else (True, t) for t in times), default=(True, inf))

    return sorted(ranks, key=lambda name: (ranks[name], timing(name), name))[:1]


def _hops(snapshot: Snapshot, origins: Iterable[str], *, upward: bool = True) -> dict[str, int]:
    """How many calls away each service is: along calls, and with `upward` against them too."""
    links = [(edge["source"], edge["target"]) for edge in snapshot.edges]
    links += [(target, source) for source, target in links if upward]
    hops = dict.fromkeys(origins, 0)
    while more := {far: hops[near] + 1 for near, far in links if near in hops and far not in hops}:
        hops |= more
    return hops
