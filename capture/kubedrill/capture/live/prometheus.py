"""A team's Prometheus, or whatever else serves its query API."""

import json
import math
import os
from typing import Any
from urllib.parse import unquote

import urllib3

from kubedrill.capture.exported.alerts import alert_samples, spells_in
from kubedrill.capture.exported.prometheus import note_warnings, series_in
from kubedrill.capture.exported.times import Clock
from kubedrill.capture.own import Scope
from kubedrill.formats import limits
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.snapshot import NANO

TOKEN = "PROMETHEUS_TOKEN"
_POINTS = 120
_SHORTEST_STEP = 5
_CLOCK = Clock.of("UTC")


class Prometheus:
    def __init__(self, url: str) -> None:
        try:
            parts = urllib3.util.parse_url(url.strip())
        except ValueError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host:
            raise BadInput("--prometheus is a URL, as in http://localhost:9090")
        self._url = parts._replace(auth=None, query=None, fragment=None).url.rstrip("/")
        headers = urllib3.make_headers(basic_auth=unquote(parts.auth)) if parts.auth else {}
        if token := os.environ.get(TOKEN, "").strip():
            headers = {"Authorization": f"Bearer {token}"}
        self._pool = urllib3.PoolManager(headers=headers, timeout=120, retries=False)

    def alerts(self, scope: Scope) -> list[tuple[int, list[Json]]]:
        """Their history is in a series. Only those that hold now still have their annotations."""
        try:
            history = self._range(f'ALERTS{{namespace=~"{scope.namespace}|"}}', scope)
        except KubedrillError as error:
            raise BadInput(f"--prometheus: {error}") from error
        try:
            present = list(spells_in(self._ask("alerts"), _CLOCK, self._url, scope.notes))
        except (KubedrillError, ValueError) as error:
            scope.notes.say(f"alerts have no annotations, since {error}")
            present = []
        by_state = {_identity(spell.alert): spell for spell in present}
        spells = []
        for spell in spells_in(history, _CLOCK, self._url, scope.notes, step=_step(scope) * NANO):
            told = by_state.pop(_identity(spell.alert), None) if spell.until > scope.end else None
            spells.append(spell._replace(alert=told.alert) if told else spell)
        spells += [spell._replace(since=scope.end) for spell in by_state.values()]
        return alert_samples(spells, scope)

    def series(self, scope: Scope) -> list[Json]:
        """A metric at a time, those with the fewest series first, for as long as there is room."""
        ours, seconds = f'namespace="{scope.namespace}"', math.ceil((scope.end - scope.start) / NANO)
        count = f'count by (__name__) (last_over_time({{{ours},__name__!~"ALERTS.*"}}[{seconds}s]))'
        try:
            reply = self._ask("query", query=count, time=scope.end / NANO)
        except KubedrillError as error:
            scope.notes.say(f"there are no metrics, since {error}")
            return []
        note_warnings(reply, scope.notes)
        sizes = {one["metric"]["__name__"]: int(one["value"][1]) for one in reply["data"]["result"]}
        found, room = list[Json](), limits.CAPTURED_SAMPLES
        for size, name in sorted((size, name) for name, size in sizes.items()):
            needed, series = size * (seconds // _step(scope) + 1), list[Json]()
            try:
                if needed <= room:
                    reply = self._range(f"{{{ours},__name__={json.dumps(name)}}}", scope)
                    # A native histogram becomes many series, unless its classic form is scraped as well.
                    series = [
                        one
                        for one in series_in(reply, name, scope)
                        if one["metric"]["__name__"] == name or one["metric"]["__name__"] not in sizes
                    ]
            except KubedrillError as error:
                scope.notes.add("metrics that could not be read", f"{name}: {error}")
            if (needed := max(needed, sum(len(one["values"]) for one in series))) > room:
                scope.notes.add(
                    f"metrics left out as over the limit of {limits.CAPTURED_SAMPLES:,} samples", name
                )
            else:
                found, room = found + series, room - needed
        return found

    def _range(self, query: str, scope: Scope) -> Json:
        """Its last step falls on the window's end."""
        step, end = _step(scope), scope.end // 10**6 / 1000
        start = end - (scope.end - scope.start - 10**6) // (step * NANO) * step
        return self._ask("query_range", query=query, start=f"{start:.3f}", end=f"{end:.3f}", step=step)

    def _ask(self, endpoint: str, **fields: Any) -> Json:
        try:
            response = self._pool.request("GET", f"{self._url}/api/v1/{endpoint}", fields=fields)
        except urllib3.exceptions.HTTPError as error:
            raise KubedrillError(f"{self._url} does not answer: {error}") from error
        if response.status in (401, 403):
            raise KubedrillError(
                f"{self._url} refuses access. Give user:password@ in the URL, or set {TOKEN}."
            )
        try:
            reply: Json = response.json()
            failure = reply["status"] != "success" and reply["error"]
        except (ValueError, KeyError, TypeError):
            failure = f"it answers {response.status}, and not as Prometheus does"
        if failure:
            raise KubedrillError(f"{self._url}/api/v1/{endpoint} failed: {failure}")
        return reply


def _step(scope: Scope) -> int:
    return max(_SHORTEST_STEP, math.ceil((scope.end - scope.start) / NANO / _POINTS))


def _identity(alert: Json) -> str:
    return str((sorted(alert["labels"].items()), alert["state"]))
