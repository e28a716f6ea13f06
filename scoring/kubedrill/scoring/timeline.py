"""What happened in a snapshot, and when: changes to objects, alerts, and each service's first warning."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kubedrill.formats.documents import Json, read_bytes
from kubedrill.formats.entity import Entity
from kubedrill.formats.overview import Inventory, Moment
from kubedrill.scoring.records import ODD, PlayedWindow, rows, seconds

MOST_MOMENTS = 100  # Of each kind.
# Controllers write these, as a result of what people do to other objects.
_DERIVED = ("Pod", "ReplicaSet", "Endpoints", "EndpointSlice", "Event", "Lease", "PersistentVolume")
_LOUD = ("WARN", "ERROR", "FATAL", "CRITICAL")
_PAGING = ("page", "critical")
_SAMPLE_TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d(?:\.\d+)?)")


def timeline_of(folder: Path, changes: list[Moment], played: PlayedWindow | None) -> list[Moment]:
    changes = _with_roles(changes, played) if played else changes
    moments = [*_limited(changes), *_limited(_alerts(folder)), *_first_warnings(folder)]
    return sorted(moments, key=lambda moment: moment.time)


def survey(
    folder: Path, see: Callable[[Json], None] = lambda _: None
) -> tuple[Inventory | None, list[Moment]]:
    """The objects, and what was done to them. Of each, only hashes of its last version are held."""
    seen: dict[str, dict[str, int]] = {}
    changes, start = [], None
    for row in rows(folder, "objects"):
        with suppress(*ODD):
            item, time = json.loads(row["Body"]), seconds(row["Timestamp"])
            name, start = str(Entity.of(item)), start or time
            before, seen[name] = seen.get(name), {} if item["kind"] in _DERIVED else _intent(item)
            with suppress(*ODD):
                see(item)
            if item["kind"] in _DERIVED:
                continue
            if "'DELETED'" in row["LogAttributes"]:
                text = "deleted"
            elif before is None:
                text = "created" if seconds(item["metadata"]["creationTimestamp"]) > start else ""
                text = "changed" if "'MODIFIED'" in row["LogAttributes"] else text
            else:
                fields = sorted({field for field, _ in before.items() ^ seen[name].items()})
                text = f"changed in {', '.join(fields)}" if fields else ""
            if text:
                changes.append(Moment(time=time, kind="change", subject=name, text=text[:300]))
    changed = sorted({change.subject for change in changes})
    return Inventory(objects=sorted(seen), changed=changed) if seen else None, changes


def _intent(item: Json) -> dict[str, int]:
    parts = {key: value for key, value in item.items() if key not in ("metadata", "status")}
    fields = {"metadata.labels": item["metadata"].get("labels")}
    for key, value in parts.items():
        inner = value if isinstance(value, dict) else {"": value}
        fields |= {f"{key}.{field}".rstrip("."): content for field, content in inner.items()}
    return {field: hash(json.dumps(content, sort_keys=True)) for field, content in fields.items()}


def _with_roles(changes: list[Moment], played: PlayedWindow) -> list[Moment]:
    """A latent root was changed before the snapshot, so no change in it is the fault."""
    plan, marked = played.plan, []
    faults = {str(root.change.entity) for root in plan.roots if not (root.latent or root.quiet)}
    triggers = {str(trigger.entity) for trigger in plan.triggers}
    decoys = {str(decoy.change.entity) for decoy in plan.decoys}
    for change in changes:
        role = "decoy" if change.subject in decoys else None
        for name, awaited in (("fault", faults), ("trigger", triggers)):
            if change.time >= played.fault and change.subject in awaited:
                role = name
                awaited.remove(change.subject)
                break
        marked.append(change.model_copy(update={"role": role}))
    # These changed only in a field that the survey passes over, such as an annotation.
    return marked + [
        Moment(time=played.fault, kind="change", subject=subject, text="changed", role="fault")
        for subject in sorted(faults)
    ]


def _limited(moments: list[Moment]) -> list[Moment]:
    return sorted(moments, key=lambda moment: moment.role in (None, "decoy"))[:MOST_MOMENTS]


def _alerts(folder: Path) -> list[Moment]:
    """Prometheus tells only since when an alert's condition has held. The samples show when it fired."""
    first: dict[tuple[str, str], Moment] = {}
    pending = set()
    samples = [*folder.glob("alerts/alerts_*.json"), *folder.glob("alerts_*.json")]
    for sampled, path in sorted((_sample_time(path), path) for path in samples):
        with suppress(*ODD):
            listed = json.loads(read_bytes(path))
            for alert in listed if isinstance(listed, list) else listed["data"]["alerts"]:
                labels, since = alert["labels"], seconds(alert["activeAt"])
                key = labels["alertname"], labels.get("service") or labels.get("service_name", "")
                if alert["state"] != "firing":
                    pending.add((key, since))
                elif key not in first:
                    first[key] = Moment(
                        time=max(since, sampled) if (key, since) in pending else since,
                        kind="alert",
                        subject=key[0],
                        text=(alert.get("annotations", {}).get("summary") or key[1])[:300],
                        role="page" if labels.get("severity", "").lower() in _PAGING else None,
                    )
    return list(first.values())


def _sample_time(path: Path) -> float:
    with suppress(ValueError):
        if found := _SAMPLE_TIME.search(path.name):
            return seconds(":".join(found.groups()))
    return 0


def _first_warnings(folder: Path) -> list[Moment]:
    first: dict[str, Moment] = {}
    for row in rows(folder, "logs"):
        with suppress(*ODD):
            service = row["ServiceName"]
            if row["SeverityText"].upper().startswith(_LOUD) and service not in first:
                time = seconds(row["Timestamp"])
                first[service] = Moment(time=time, kind="log", subject=service, text=row["Body"][:300])
    return list(first.values())[:MOST_MOMENTS]
