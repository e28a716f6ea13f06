"""Exported ranges and alerts."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from kubedrill.capture.exported.files import json_documents, read_each
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.own import Scope
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import NANO, timestamp

_NEVER = 2**63


class Spell(NamedTuple):
    """An alert, and the times between which it held."""

    since: int
    until: int
    alert: Json


def read_series(paths: Iterable[Path], scope: Scope) -> list[Json]:
    def read(path: Path) -> list[Json]:
        return [one for document in json_documents(path) for one in series_in(document, path.stem, scope)]

    return list(read_each(paths, read, "a Prometheus range", scope.notes))


def series_in(document: Any, name: str, scope: Scope) -> Iterator[Json]:
    """A query such as rate() leaves its series no name, and they get this one."""
    for labels, samples in _ranges(document):
        if scope.owns("series", labels.get("namespace")):
            values = [(at / NANO, value) for at, value in samples if scope.covers("samples", at)]
            about = {"__name__": name, "namespace": scope.namespace} | labels
            if not about.keys() & {"service", "deployment", "pod"}:
                about["service"] = about.get("service_name") or about.get("app") or about.get("job", "")
            if values:  # Else it tells of a later pod.
                yield {"metric": about, "values": values}


def read_alerts(paths: Iterable[Path], scope: Scope, clock: Clock) -> list[tuple[int, list[Json]]]:
    def read(path: Path) -> list[Spell]:
        return [one for document in json_documents(path) for one in spells_in(document, clock, path)]

    return alert_samples(read_each(paths, read, "alerts", scope.notes), scope)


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
        if scope.owns("alerts", spell.alert["labels"].get("namespace"))
        and scope.covers("alerts", max(spell.since, min(spell.until - 1, scope.start)))
    ]
    changes = {at for spell in kept for at in (spell.since, spell.until) if scope.start < at < scope.end}
    moments = sorted({scope.start, scope.end} | changes) if spells else []
    return [(at, [spell.alert for spell in kept if spell.since <= at < spell.until]) for at in moments]


def _ranges(document: Any) -> Iterator[tuple[dict[str, str], list[tuple[int, str]]]]:
    """From the HTTP API's response, or from the bare list that promtool prints."""
    if isinstance(document, dict) and document.get("status") == "error":
        raise ValueError(f"the query had failed with {document.get('error')}")
    for series in document if isinstance(document, list) else document["data"]["result"]:
        samples = series["values"] if "value" not in series else [series["value"]]
        labels = {name: str(value) for name, value in series["metric"].items()}
        yield labels, [(round(float(at) * 1000) * 10**6, str(value)) for at, value in samples]


def spells_in(document: Any, clock: Clock, where: object, step: int | None = None) -> Iterator[Spell]:
    """`step` is that of a range, where it is known."""
    listed = document.get("data", document) if isinstance(document, dict) else document
    if isinstance(listed, dict) and "result" in listed:
        yield from (spell for series in _ranges(document) for spell in _spells_of_range(*series, step))
        return
    for alert in listed["alerts"] if isinstance(listed, dict) else listed:
        since = clock.read(alert.get("startsAt") or alert["activeAt"], where)
        # While an alert fires, its end is only when Alertmanager would give up on hearing of it.
        until = clock.read(alert["endsAt"], where) if alert.get("status") == "resolved" else _NEVER
        state = "pending" if alert.get("state") == "pending" else "firing"
        shown = _alert(alert["labels"], state, since) | {"annotations": alert.get("annotations") or {}}
        yield Spell(since, until, shown | {"value": alert.get("value", "")})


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
