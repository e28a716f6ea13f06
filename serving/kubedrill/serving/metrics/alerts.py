"""A snapshot's alerts, as Prometheus gives them: in a list, under their rules, and as the series ALERTS."""

import json
from collections.abc import Iterator
from itertools import pairwise

from kubedrill.formats.documents import Json
from kubedrill.serving.clock import ShiftedClock, nanoseconds
from kubedrill.serving.metrics.series import SampledSeries, legal_name
from kubedrill.serving.reading import AlertSample, FinalState

_POINTS = 600
_LONGEST_STEP = 60_000  # Well within the five minutes for which a sample holds.


class AlertHistory:
    def __init__(self, state: FinalState, clock: ShiftedClock) -> None:
        alerts, self._groups = json.loads(clock.text(json.dumps([state.alerts, state.record.rules])))
        self._samples: list[AlertSample] = [(at // 10**6 + clock.offset * 1000, then) for at, then in alerts]
        self._end = round(clock.capture * 1000)
        self.present: list[Json] = self._samples[-1][1] if self._samples else []

    def page(self) -> list[Json]:
        """A team's own alerts need not have our label for those that page."""
        firing = [alert for alert in self.present if alert["state"] == "firing"]
        paging = [alert for alert in firing if alert["labels"].get("severity") == "page"]
        return sorted(paging or firing, key=lambda one: nanoseconds(one.get("activeAt") or "1970-01-01"))

    def groups(self) -> list[Json]:
        """Where the rules were not recorded, each alert shows that there was one, but not its expression."""
        seen = {alert["labels"].get("alertname", ""): alert for _, then in self._samples for alert in then}
        bare = [
            {"name": name, "query": "", "duration": 0, "labels": {}, "annotations": alert["annotations"]}
            | {"health": "ok", "type": "alerting"}
            for name, alert in seen.items()
        ]
        groups = self._groups or [{"name": "alerts", "file": "", "interval": 0, "rules": bare}]
        unclaimed = list(self.present)
        return [
            group | {"rules": [_with_alerts(rule, unclaimed) for rule in group["rules"]]} for group in groups
        ]

    def series(self) -> Iterator[SampledSeries]:
        """A snapshot has a sample for each change, so between two of them nothing changed."""
        found: dict[frozenset[tuple[str, str]], SampledSeries] = {}
        span = self._end - self._samples[0][0] if self._samples else 0
        step = min(max(1000, span // _POINTS), _LONGEST_STEP)
        closing: AlertSample = (self._end + 1, [])
        for (at, alerts), (until, _) in pairwise([*self._samples, closing]):
            for labels in {frozenset(_labels(alert).items()) for alert in alerts}:
                series = found.setdefault(labels, SampledSeries(dict(labels)))
                for moment in range(at, until, step):
                    series.add(moment, 1)
                series.ends += [until] if until <= self._end else []
        yield from found.values()


def _labels(alert: Json) -> dict[str, str]:
    own = {legal_name(name): str(value) for name, value in alert["labels"].items() if value}
    return own | {"__name__": "ALERTS", "alertstate": alert["state"]}


def _with_alerts(rule: Json, unclaimed: list[Json]) -> Json:
    """Rules may share a name, and an alert does not say which made it. It is listed under the first."""
    if rule["type"] != "alerting":
        return rule
    own = [alert for alert in unclaimed if alert["labels"].get("alertname", "") == rule["name"]]
    unclaimed[:] = [alert for alert in unclaimed if alert not in own]
    return rule | {"alerts": own, "state": min((alert["state"] for alert in own), default="inactive")}
