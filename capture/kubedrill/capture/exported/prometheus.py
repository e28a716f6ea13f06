"""Exported ranges of Prometheus."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kubedrill.capture.exported import unread
from kubedrill.capture.exported.files import json_documents, read_each
from kubedrill.capture.exported.histograms import classic_series
from kubedrill.capture.exported.origins import namespace_of
from kubedrill.capture.own import Scope
from kubedrill.formats.documents import Json
from kubedrill.formats.notes import Notes
from kubedrill.formats.snapshot import NANO

_READABLE = "a response of /api/v1/query_range, or the output of `promtool query range -o json`"


def read_series(paths: Iterable[Path], scope: Scope) -> list[Json]:
    def read(path: Path) -> list[Json]:
        return [one for document in json_documents(path) for one in series_in(document, path.stem, scope)]

    return list(read_each(paths, read, "a Prometheus range", scope.notes))


def series_in(document: Any, name: str, scope: Scope) -> Iterator[Json]:
    """A query such as rate() leaves its series no name, and they get this one."""
    for labels, samples in ranges_in(document, name, scope.notes):
        if scope.owns("series", namespace_of(labels)):
            values = [(at / NANO, value) for at, value in samples if scope.covers("samples", at)]
            about = labels | {"namespace": scope.namespace}
            if not about.keys() & {"service", "deployment", "pod"}:
                about["service"] = about.get("service_name") or about.get("app") or about.get("job", "")
            if values:  # Else it tells of a later pod.
                yield {"metric": about, "values": values}


def ranges_in(
    document: Any, name: str, notes: Notes
) -> Iterator[tuple[dict[str, str], list[tuple[int, str]]]]:
    for series in _results(document, notes):
        labels = {"__name__": name} | {label: str(value) for label, value in series["metric"].items()}
        floats, histograms = (
            [series[one]] if one in series else series.get(f"{one}s") or [] for one in ("value", "histogram")
        )
        found: list[Json] = [
            {"metric": labels, "values": floats},
            *(classic_series(labels, histograms) if histograms else ()),
        ]
        for one in found:
            yield (
                one["metric"],
                [(round(float(at) * 1000) * 10**6, str(value)) for at, value in one["values"]],
            )


def note_warnings(reply: Json, notes: Notes) -> None:
    """Such as that of Thanos, when a store did not answer and the result is partial."""
    for warning in reply.get("warnings") or []:
        notes.add("warnings from Prometheus, whose answers may be incomplete", warning)


def _results(document: Any, notes: Notes) -> list[Json]:
    """From the HTTP API's response, or from the bare list that promtool prints."""
    results = document
    if isinstance(document, dict):
        if document.get("status") == "error":
            raise ValueError(f"the query had failed with {document.get('error')}")
        note_warnings(document, notes)
        results = isinstance(data := document.get("data"), dict) and data.get("result")
    if not (isinstance(results, list) and all(isinstance(one, dict) and "metric" in one for one in results)):
        raise unread.refusal(document, _READABLE)
    return results
