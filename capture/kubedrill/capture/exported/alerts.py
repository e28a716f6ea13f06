"""Alerts, from Prometheus, Alertmanager and Grafana."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from kubedrill.capture.exported import unread
from kubedrill.capture.exported.files import json_documents, read_each
from kubedrill.capture.exported.origins import namespace_of
from kubedrill.capture.exported.prometheus import ranges_in
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.own import Scope
from kubedrill.formats.documents import Json
from kubedrill.formats.notes import Notes
from kubedrill.formats.snapshot import timestamp

_READABLE = (
    "a list of alerts or rules from Prometheus, Alertmanager or Grafana, a webhook's payload, or ALERTS"
)
# Grafana reports a query that failed or found nothing as an alert of its own, and not as this one.
_STATES = {
    **dict.fromkeys(("firing", "alerting", "recovering", "active", "suppressed", "unprocessed"), "firing"),
    "pending": "pending",
    **dict.fromkeys(("normal", "inactive", "nodata", "error"), None),
}
_NEVER = 2**63


class Spell(NamedTuple):
    """An alert, and the times between which it held."""

    since: int
    until: int
    alert: Json


def read_alerts(paths: Iterable[Path], scope: Scope, clock: Clock) -> Iterator[Spell]:
    return read_each(paths, lambda path: spells_of_file(path, scope, clock), "alerts", scope.notes)


def spells_of_file(path: Path, scope: Scope, clock: Clock) -> list[Spell]:
    return [one for document in json_documents(path) for one in spells_in(document, clock, path, scope.notes)]


def alert_samples(reported: Iterable[Spell], scope: Scope) -> list[tuple[int, list[Json]]]:
    """The alerts that held at the start, at the end, and whenever one came or went."""
    spells: dict[object, Spell] = {}
    for new in reported:
        old = spells.setdefault(key := (str(sorted(new.alert["labels"].items())), new.since), new)
        # Of several reports of one alert, the first that fires is the least likely to know of the repair.
        alert = old.alert if old.alert["state"] == "firing" else new.alert
        spells[key] = Spell(new.since, min(old.until, new.until), alert)
    kept = [
        spell
        for spell in spells.values()
        if scope.owns("alerts", namespace_of(spell.alert["labels"]))
        and scope.covers("alerts", max(spell.since, min(spell.until - 1, scope.start)))
    ]
    changes = {at for spell in kept for at in (spell.since, spell.until) if scope.start < at < scope.end}
    moments = sorted({scope.start, scope.end} | changes) if spells else []
    return [(at, [spell.alert for spell in kept if spell.since <= at < spell.until]) for at in moments]


def spells_in(
    document: Any, clock: Clock, where: object, notes: Notes, step: int | None = None
) -> Iterator[Spell]:
    """`step` is that of a range, where it is known."""
    listed = document.get("data", document) if isinstance(document, dict) else document
    is_promtools = isinstance(listed, list) and any(
        isinstance(one, dict) and "metric" in one for one in listed[:1]
    )
    if is_promtools or (isinstance(listed, dict) and ("result" in listed or listed.get("status") == "error")):
        ranges = ranges_in(document, "ALERTS", notes)
        yield from (spell for series in ranges for spell in _spells_of_range(*series, step))
        return
    for alert in _alerts_in(listed):
        # Grafana adds a reason, as in `Alerting (NoData)`.
        spelled = str(alert.get("state") or "firing").partition("(")[0].strip().lower()
        if spelled not in _STATES:
            raise ValueError(f"an alert has the unknown state {alert['state']!r}")
        if not (state := _STATES[spelled]):
            notes.add("alerts left out as neither firing nor pending when they were exported")
            continue
        since = clock.read(alert.get("startsAt") or alert["activeAt"], where)
        # While an alert fires, its end is only when Alertmanager would give up on hearing of it.
        until = clock.read(alert["endsAt"], where) if alert.get("status") == "resolved" else _NEVER
        shown = _alert(alert["labels"], state, since) | {"annotations": alert.get("annotations") or {}}
        yield Spell(since, until, shown | {"value": alert.get("value", "")})


def _alerts_in(node: Any) -> Iterator[Json]:
    """They may be listed by themselves, in groups, or under the rules of groups."""
    if isinstance(node, list):
        yield from (alert for one in node for alert in _alerts_in(one))
    elif not isinstance(node, dict):
        raise unread.refusal(node, _READABLE)
    elif name := next((name for name in ("groups", "rules", "alerts") if name in node), None):
        yield from _alerts_in(node[name] or [])
    elif "labels" in node and {"startsAt", "activeAt", "state"} & node.keys() and "query" not in node:
        yield node
    elif "query" not in node:  # Else it is a rule that has no alerts.
        raise unread.refusal(node, _READABLE)


def _spells_of_range(
    labels: dict[str, str], samples: list[tuple[int, str]], step: int | None
) -> Iterator[Spell]:
    """ALERTS has a sample at each step at which the alert held."""
    if "alertstate" not in labels:
        raise ValueError("it is a range of something other than ALERTS")
    own = {name: value for name, value in labels.items() if name not in ("__name__", "alertstate")}
    times = [at for at, _ in samples]
    step = step or min((later - at for at, later in pairwise(times)), default=1)
    since = None
    for at, later in pairwise([*times, _NEVER]):
        since = since or at
        if later - at > step * 1.5:
            yield Spell(since, at + step, _alert(own, labels["alertstate"], since))
            since = None


def _alert(labels: Json, state: str, since: int) -> Json:
    began = f"{timestamp(since).replace(' ', 'T')}Z"
    return {"labels": dict(labels), "annotations": {}, "state": state, "activeAt": began, "value": ""}
