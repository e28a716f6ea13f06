"""A snapshot as the built-in agents see it. Each file is read once, when it is first asked for."""

import csv
import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .objects import WORKLOADS, History, Json, name_of, unhealthy

_SUBJECTS = {kind.lower(): kind for kind in (*WORKLOADS, "Pod", "ResourceQuota")} | {"job_name": "Job"}
_EXPORTERS = ("kubelet", "cadvisor", "kube-state-metrics")


class Page(NamedTuple):
    since: float
    service: str


class Snapshot:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def histories(self) -> dict[str, History]:
        found: dict[str, History] = {}
        start = None
        for row in self._rows("k8s_objects_raw.tsv"):
            item, time = json.loads(row["Body"]), _seconds(row["Timestamp"])
            name, start = name_of(item["kind"], item["metadata"]), start or time
            if name not in found:
                # ITBench lists old objects late. The API cuts a creation's time down to the second.
                created = _seconds(item["metadata"].get("creationTimestamp") or row["Timestamp"])
                # A capture of a team's cluster has one version of each, which may be marked as edited.
                new = (time > start and created + 1 > start) or "'MODIFIED'" in row["LogAttributes"]
                found[name] = History(name, item["kind"], new)
            found[name].add(item, time, deleted="'DELETED'" in row["LogAttributes"])
        return found

    @cached_property
    def objects(self) -> list[History]:
        """Those that people write."""
        return [history for history in self.histories.values() if not history.derived]

    @cached_property
    def changed(self) -> list[History]:
        return [history for history in self.objects if history.changed]

    @cached_property
    def workloads(self) -> dict[str, History]:
        return {history.short: history for history in self.objects if history.kind in WORKLOADS}

    @cached_property
    def namespace(self) -> str:
        counts = Counter(history.name.partition("/")[0] for history in self.workloads.values())
        return max(counts, key=counts.__getitem__, default="default")

    @cached_property
    def unhealthy_pods(self) -> list[History]:
        return [
            history for history in self.histories.values() if history.kind == "Pod" and unhealthy(history)
        ]

    def owner(self, name: str) -> str:
        """The top of an object's chain of controllers, which may be itself."""
        chain = [name]
        while (history := self.histories.get(chain[-1])) and history.controller not in (None, *chain):
            chain.append(str(history.controller))
        return chain[-1]

    @cached_property
    def warnings(self) -> list[Json]:
        """An event that recurs is here once for each time that it was written."""
        events = (json.loads(row["Body"])["object"] for row in self._rows("k8s_events_raw.tsv"))
        return [event for event in events if event.get("type") == "Warning"]

    @cached_property
    def pages(self) -> list[Page]:
        """Paging alerts that fired at any time, oldest first."""
        return sorted({page for sample in self._paging for page in sample})

    @cached_property
    def alerting(self) -> set[str]:
        """The services that are paged for at capture."""
        return {page.service for sample in self._paging[-1:] for page in sample if page.service}

    @cached_property
    def warned_of(self) -> dict[str, bool]:
        """The objects that standard alerts name at capture, each with whether one did from the start."""

        def subjects(sample: list[Json]) -> set[str]:
            return {
                self.owner(f"{self.namespace}/{kind}/{alert['labels'][label]}")
                for alert in sample
                for label, kind in _SUBJECTS.items()
                if label in alert["labels"] and alert["labels"].get("alertname", "").startswith("Kube")
            }

        if not self._alerts:
            return {}
        firing = [alert for alert in self._alerts[-1] if alert["state"] == "firing"]
        from_the_start = subjects(self._alerts[0])
        return {name: name in from_the_start for name in subjects(firing)}

    @cached_property
    def _alerts(self) -> list[list[Json]]:
        return [
            json.loads(file.read_bytes()) for file in sorted(self._folder.glob("alerts/alerts_at_*.json"))
        ]

    @cached_property
    def _paging(self) -> list[list[Page]]:
        samples = [[alert for alert in sample if alert["state"] == "firing"] for sample in self._alerts]
        paging = [[one for one in sample if one["labels"].get("severity") == "page"] for sample in samples]
        # ITBench has no such severity, and there every alert counts.
        return [list(map(self._page, sample)) for sample in (paging if any(paging) else samples)]

    def _page(self, alert: Json) -> Page:
        """kube-prometheus sets `service` to the Service that it scraped, which need not be the subject."""
        labels = alert["labels"]
        service = labels.get("service") or labels.get("service_name", "")
        pod = labels.get("exported_pod") or labels.get("pod", "")
        owners = sorted((name for name in self.workloads if f"{pod}-".startswith(f"{name}-")), key=len)
        named = [labels.get(kind.lower(), "") for kind in WORKLOADS] + owners[-1:]
        candidates = named if service.endswith(_EXPORTERS) else [service, *named]
        subject = next((name for name in candidates if name in self.workloads), service)
        return Page(_seconds(alert["activeAt"]), subject)

    @cached_property
    def edges(self) -> list[Json]:
        topology = self._folder / "topology.json"  # ITBench's folders have none.
        return list(json.loads(topology.read_bytes())["edges"]) if topology.exists() else []

    @cached_property
    def first_failures(self) -> dict[tuple[str, str], float]:
        """For each service and name of a span, when the first one that failed began."""
        first: dict[tuple[str, str], float] = {}
        for row in self._rows("otel_traces_raw.tsv"):
            if row["StatusCode"] == "Error":
                key, time = (row["ServiceName"], row["SpanName"]), _seconds(row["Timestamp"])
                first[key] = min(time, first.get(key, time))
        return first

    def _rows(self, file: str) -> Iterator[dict[str, str]]:
        csv.field_size_limit(2**31 - 1)
        with (self._folder / file).open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            yield from csv.DictReader(stream, delimiter="\t")


def _seconds(time: str) -> float:
    moment = datetime.fromisoformat(time)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
