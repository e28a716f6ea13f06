"""A team's own incident, from any source's material to a folder that awaits its label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from kubedrill.capture.redaction import Redactor
from kubedrill.capture.repeats import SHORTEST_SOUGHT
from kubedrill.capture.writer import Material, write_material
from kubedrill.formats import paths
from kubedrill.formats.captured import Capture, CapturedFolder, evidence_sha256
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.formats.notes import Notes
from kubedrill.formats.snapshot import FILES, NANO, read_table


@dataclass(frozen=True)
class Scope:
    """What a source is asked for, and where it says what it left out. Times are nanoseconds."""

    namespace: str
    start: int
    end: int
    beyond: tuple[str, str] = ("before --from", "later than --to")
    notes: Notes = field(default_factory=Notes)

    def covers(self, what: str, at: int) -> bool:
        if not self.start <= at <= self.end:
            self.notes.add(f"{what} left out as {self.beyond[at > self.end]}")
        return self.start <= at <= self.end

    def owns(self, what: str, namespace: object) -> bool:
        """What names no namespace is taken to be of this one."""
        if foreign := namespace and namespace != self.namespace:
            self.notes.add(f"{what} left out as of another namespace", namespace)
        return not foreign


class Source(Protocol):
    def read(self, scope: Scope) -> tuple[Material, list[Json]]:
        """What to show, and every object that it met: one that is left out may still tell a credential."""


def capture(source: Source, scope: Scope, out: Path, patterns: Sequence[re.Pattern[str]] | None) -> Capture:
    """`patterns` add to what is redacted. With None, nothing is."""
    with paths.new_folder(out) as staged:
        material, objects = source.read(scope)
        redactor = None if patterns is None else Redactor(objects, patterns)
        if redactor:
            texts = dict(_texts(material.attachments, scope.notes))
            material = redactor.material(replace(material, attachments=texts))
            scope.notes.add(
                f"credentials under {SHORTEST_SOUGHT} characters or within an object's name, "
                "hidden where they are named but not sought elsewhere",
                count=redactor.too_common,
            )
        folder = CapturedFolder(staged)
        write_material(folder.snapshot, material, scope.start, scope.end)
        notes, checksums = [*scope.notes.lines(), *_gaps(folder.snapshot, material)], folder.checksums()
        record = Capture(
            id=evidence_sha256(checksums)[:12],
            namespace=redactor.text(scope.namespace) if redactor else scope.namespace,
            start=datetime.fromtimestamp(scope.start / NANO, UTC),
            end=datetime.fromtimestamp(scope.end / NANO, UTC),
            hidden=dict(redactor.hidden) if redactor else None,
            notes=redactor.value(notes) if redactor else notes,
            checksums=checksums,
        )
        if not any(_present(folder.snapshot, material).values()):
            raise BadInput(
                "\n  ".join(["nothing is left to show. Check the times and the namespace.", *record.notes])
            )
        folder.capture.write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return record


def _texts(attachments: dict[str, bytes], notes: Notes) -> Iterator[tuple[str, bytes]]:
    for name, content in attachments.items():
        if b"\0" in content or content.decode(errors="replace").encode() != content:
            notes.add("attachments left out as not UTF-8 text, which cannot be redacted", name)
        else:
            yield name, content


def _present(snapshot: Path, material: Material) -> dict[str, bool]:
    tables = {source: any(read_table(snapshot / file)) for source, file in FILES.items()}
    last = max(material.alerts, key=lambda sample: sample[0], default=(0, []))[1]
    firing = any(alert["state"] == "firing" for alert in last)
    return tables | {"metrics": bool(material.series), "alert that fires at its end": firing}


def _gaps(snapshot: Path, material: Material) -> list[str]:
    lacking = [source for source, there in _present(snapshot, material).items() if not there]
    return [f"the snapshot has no {', no '.join(lacking)}"] if lacking else []
