"""Reads a snapshot's objects, events and alerts as they stood at its end."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kubedrill.formats.cluster_record import STATE_FILE, ClusterRecord
from kubedrill.formats.documents import Json, load, parse_json, read_bytes
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import FILES, Row, read_table
from kubedrill.serving.clock import nanoseconds

_FILE_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d)-?(\d\d)-?(\d\d(?:\.\d+)?)")

type AlertSample = tuple[int, list[Json]]


@dataclass(frozen=True)
class FinalState:
    """Its times are the snapshot's own, in nanoseconds."""

    objects: list[Json]  # With the events.
    deleted_pods: set[str]
    alerts: list[AlertSample]  # In the order of time.
    record: ClusterRecord
    end: int


def final_state(snapshot: Path) -> FinalState:
    record = load(ClusterRecord, path) if (path := snapshot / STATE_FILE).exists() else ClusterRecord()
    standing, last = {_key(item): item for item in record.objects}, 0
    deleted_pods = set[str]()
    for source in ("objects", "events"):
        with readable(path := snapshot / FILES[source]):
            for row in rows(path):
                last, body = max(last, nanoseconds(row["Timestamp"])), json.loads(row["Body"])
                item = {"apiVersion": "v1", "kind": "Event"} | body["object"] if source == "events" else body
                if attributes(row["LogAttributes"]).get("k8s.watch.type") != "DELETED":
                    standing[_key(item)] = item
                elif _uid(standing.get(_key(item), item)) == _uid(item):  # Not a successor of the same name.
                    standing.pop(_key(item), None)
                    deleted_pods |= {item["metadata"]["name"]} if item["kind"] == "Pod" else set()
    alerts = sorted(_alerts(snapshot), key=lambda sample: sample[0])
    # Alerts are sampled at the capture. Without them, it is known only to follow all else.
    end = max(last, alerts[-1][0] if alerts else _last_time(snapshot))
    return FinalState(list(standing.values()), deleted_pods, alerts, record, end)


def rows(path: Path) -> Iterator[Row]:
    """A captured incident may lack any of its tables."""
    return read_table(path) if path.exists() else iter(())


@lru_cache(maxsize=4096)
def attributes(cell: str) -> dict[str, str]:
    return {str(name): str(value) for name, value in ast.literal_eval(cell or "{}").items()}


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, SyntaxError, RecursionError) as error:
        raise BadInput(f"cannot serve {path}: it is not as in a snapshot ({error!r})") from error


def _key(item: Json) -> tuple[str, ...]:
    group, metadata = item.get("apiVersion", "").rpartition("/")[0], item["metadata"]
    return group, item["kind"], metadata.get("namespace", ""), metadata["name"]


def _uid(item: Json) -> object:
    return item["metadata"].get("uid")


def _alerts(snapshot: Path) -> Iterator[AlertSample]:
    """The file of those that fire comes first, so that a fuller one of the same time stands."""
    for path in sorted([*snapshot.glob("alerts_*.json"), *snapshot.glob("alerts/[!.]*.json")], reverse=True):
        if named := _FILE_TIME.search(path.name):
            with readable(path):
                document = parse_json(read_bytes(path), path)
                alerts = document if isinstance(document, list) else document.get("data", document)["alerts"]
                whole = [
                    {"annotations": {}, "state": "firing", **one, "labels": one["labels"]} for one in alerts
                ]
                yield nanoseconds("{}T{}:{}:{}".format(*named.groups())), whole


def _last_time(snapshot: Path) -> int:
    columns = {snapshot / FILES["logs"]: "Timestamp"} | dict.fromkeys(
        snapshot.glob("metrics/[!.]*.tsv"), "timestamp"
    )
    last = 0
    for path, column in columns.items():
        with readable(path):
            last = max(last, nanoseconds(max((row[column] for row in rows(path)), default="1970-01-01")))
    return last
