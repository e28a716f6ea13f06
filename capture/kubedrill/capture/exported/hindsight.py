"""What the times within an exported object say of when it was written. Times are nanoseconds."""

import re
from collections.abc import Iterator
from contextlib import suppress

from kubedrill.capture.exported.times import ISO, Clock
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import LAST_APPLIED
from kubedrill.formats.snapshot import NANO

_TIME = re.compile(ISO)
# A time that lies ahead, such as a certificate's expiry, says nothing of when it was written.
_AHEAD = re.compile(r"expir|until|not.?after|deadline|next|renewal|deletionTimestamp|message", re.IGNORECASE)


def edited(item: Json, clock: Clock) -> int:
    """The last time that its metadata or its pod template tells of, or 0."""
    metadata = without_status(item)["metadata"]
    times = [*_times(metadata, clock), *_template_times(item.get("spec"), clock)]
    if deadline := metadata.get("deletionTimestamp"):
        times.append(
            clock.read(deadline, metadata["name"]) - metadata.get("deletionGracePeriodSeconds", 0) * NANO
        )
    return max(times, default=0)


def touched(item: Json, clock: Clock) -> int:
    """Likewise, with all that controllers reported of it."""
    reports = item if item["kind"] == "Event" else [item["metadata"], item.get("status")]
    return max([edited(item, clock), *_times(reports, clock)])


def dates_its_edits(item: Json) -> bool:
    """kubectl prints the record of who wrote when only if asked to."""
    return any("time" in entry for entry in without_status(item)["metadata"].get("managedFields", []))


def is_from_a_cluster(item: Json) -> bool:
    return any(item["metadata"].get(name) for name in ("uid", "resourceVersion", "creationTimestamp"))


def intent(item: Json) -> Json:
    """What is left of it without all that changes by itself."""
    metadata = {name: item["metadata"].get(name) for name in ("uid", "labels", "annotations")}
    return {name: value for name, value in item.items() if name != "status"} | {"metadata": metadata}


def without_status(item: Json) -> Json:
    metadata = {name: value for name, value in item["metadata"].items() if name != "resourceVersion"}
    if entries := metadata.pop("managedFields", None):
        metadata["managedFields"] = [entry for entry in entries if entry.get("subresource") != "status"]
    return {name: value for name, value in item.items() if name != "status"} | {"metadata": metadata}


def _template_times(node: object, clock: Clock) -> Iterator[int]:
    """Such as the one that `kubectl rollout restart` leaves."""
    for name, value in node.items() if isinstance(node, dict) else ():
        yield from _times(value, clock) if name == "annotations" else _template_times(value, clock)


def _times(node: object, clock: Clock) -> Iterator[int]:
    if isinstance(node, dict):
        node = [value for name, value in node.items() if name != LAST_APPLIED and not _AHEAD.search(name)]
    if isinstance(node, list):
        for value in node:
            yield from _times(value, clock)
    elif isinstance(node, str):
        for text in _TIME.findall(node):
            with suppress(ValueError):
                yield clock.read(text, "an annotation or a status in the manifests")
