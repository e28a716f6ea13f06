"""What is wrong with one incident's certificate or snapshot. A stored verdict is never taken on trust."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

from kubedrill.agent.programs.reading import Snapshot
from kubedrill.evaluation.leaks import clean
from kubedrill.formats.documents import Json
from kubedrill.formats.incident import Record
from kubedrill.formats.plan import Plan

# Stated apart from the generator's, so that shortening those cannot loosen the audit as well.
_HEALTHY_SECONDS = 15
_BROKEN_SECONDS = 15
_RECOVERED_SECONDS = 5


def certificate_problems(record: Record) -> Iterator[str]:
    window = record.window
    yield from _short("the window before the fault", _between(window.start, window.fault), _HEALTHY_SECONDS)
    yield from _short("the window after the fault", _between(window.fault, window.end), _BROKEN_SECONDS)
    proven = [name for part in record.certificate for name in part.observations.get("each_alone", {})]
    plan = record.plan
    if plan.expert and plan.expert.together:
        proven = [name for part in record.certificate for name in part.observations.get("without", {})]
    proven += [name for part in record.certificate for name in part.observations.get("quiet", {})]
    for entity in (root.change.entity for root in plan.roots[1:]):
        if str(entity) not in proven:
            yield f"not caused: {entity} was never tried by itself"
    checks = _CHECKS | (_OF_A_CONTROL if plan.is_control else _OF_AN_EXPERT if plan.expert else {})
    for name, check in checks.items():
        parts = [part for part in record.certificate if part.name == name]
        if not parts:
            yield f"the certificate lacks its part '{name}'"
        for part in parts:
            try:
                problems = list(check(part.observations)) if part.passed else [part.finding]
            except (KeyError, TypeError, ValueError) as error:
                problems = [f"its observations cannot be read: {error!r}"]
            yield from (f"not {name}: {problem}" for problem in problems)


def leak_problems(record: Record, folder: Path, snapshot: Snapshot, neighbours: Iterable[str]) -> list[str]:
    """Only the Secrets that the plan holds are still known. The rest must at least show as placeholders."""
    secrets = _secrets(record.plan)
    part = clean(
        folder,
        scenario=record.scenario,
        seed=record.seed,
        neighbours=neighbours,
        objects=secrets,
        plan=record.plan,
    )
    bare = [
        f"{history.name} shows a value"
        for history in snapshot.histories.values()
        if history.kind == "Secret"
        and any(
            v and not v.startswith("<redacted:")
            for one in history.versions
            for v in one.get("data", {}).values()
        )
    ]
    return [f"a leak: {leak}" for leak in (*part.observations["leaks"], *bare)]


def _healthy(seen: Json, seconds: int = _HEALTHY_SECONDS, spell: str = "health") -> Iterator[str]:
    requests = seen["requests"]
    yield from _short(spell, _between(_time(seen["from"]), _time(seen["to"])), seconds)
    if requests["failed"] or not requests["succeeded"]:
        yield f"during {spell}, {requests['succeeded']} requests succeeded and {requests['failed']} failed"


def _broken(seen: Json) -> Iterator[str]:
    if not (pages := _pages(seen)):
        yield "no paging alert was firing"
        return
    since = max(_time(seen["from"]), min(_time(page["activeAt"]) for page in pages))
    yield from _short("the paging alert", _between(since, _time(seen["to"])), _BROKEN_SECONDS)


def _caused(seen: Json) -> Iterator[str]:
    if seen["without_undo"]["verdict"] != "broken" or not _pages(seen["without_undo"]):
        yield "no paging alert was firing before the undo"
    yield from _healthy(seen["with_undo"], _RECOVERED_SECONDS, "recovery")
    for root, alone in seen.get("each_alone", {}).items():
        if not _pages(alone):
            yield f"no paging alert fired for {root} by itself"


def _caused_in_replays(seen: Json) -> Iterator[str]:
    if not _pages(seen["with_roots"]):
        yield "no paging alert was firing after the capture"
    if not seen["without"]:
        yield "it was never played without its roots"
    yield from (
        f"{root} left the books right" for root, books in seen.get("quiet", {}).items() if books["passed"]
    )
    for replay in seen["without"].values():
        yield from _well(replay, "health without the roots")
    yield from (
        f"{root} by itself did not page"
        for root, one in seen.get("each_alone", {}).items()
        if not _pages(one)
    )


def _well(seen: Json, spell: str) -> Iterator[str]:
    yield from _healthy(seen, _RECOVERED_SECONDS, spell)
    if not seen["books"]["passed"]:
        yield f"during {spell}, {seen['books']['finding']}"


def _evident(seen: Json) -> Iterator[str]:
    if not seen["evidence"]:
        yield "no evidence was looked for"
    yield from (f"evidence for {one['root']} was not found" for one in seen["evidence"] if not one["records"])


_CHECKS: dict[str, Callable[[Json], Iterable[str]]] = {
    "healthy": _healthy,
    "broken": _broken,
    "caused": _caused,
    "evident": _evident,
    "clean": lambda seen: seen["leaks"],
}
_OF_AN_EXPERT: dict[str, Callable[[Json], Iterable[str]]] = {"caused": _caused_in_replays}
_OF_A_CONTROL: dict[str, Callable[[Json], Iterable[str]]] = {
    "broken": lambda seen: [] if _pages(seen) else ["no paging alert fired"],
    "caused": lambda seen: _well(seen["left_alone"], "health with nothing changed"),
    "evident": lambda _: [],
}


def _pages(seen: Json) -> list[Json]:
    return [one for one in seen["alerts"] if (one["state"], one["labels"]["severity"]) == ("firing", "page")]


def _short(what: str, seconds: float, least: int) -> Iterator[str]:
    if seconds < least:
        yield f"{what} lasted {seconds:g} s, and {least} are required"


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text)


def _between(start: datetime, end: datetime) -> float:
    """Times were rounded when they were stored."""
    return round(end.timestamp() - start.timestamp(), 3)


def _secrets(plan: Plan) -> list[Json]:
    return [item for item in plan.versions() if item.get("kind") == "Secret" and "metadata" in item]
