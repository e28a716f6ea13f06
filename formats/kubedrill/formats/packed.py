"""`packed.json`, which `unpack` leaves beside `incidents/`. It lies in no snapshot, so no agent sees it."""

from pathlib import Path
from typing import Literal

from kubedrill.formats.documents import Strict, load

PACKED_FILE = "packed.json"


class PackedSet(Strict):
    """`canary` is a unique string by which a copy of the set can be found. The first archives had none."""

    version: Literal[1] = 1
    name: str
    canary: str | None
    truths: bool
    incidents: list[str]


def packed_set_around(incident: Path) -> PackedSet | None:
    """The set that this incident's folder was unpacked with."""
    folder = incident.resolve()
    file = folder.parent.parent / PACKED_FILE
    found = load(PackedSet, file) if folder.parent.name == "incidents" and file.is_file() else None
    return found if found and folder.name in found.incidents else None
