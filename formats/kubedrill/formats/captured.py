"""The folder of an incident that was not played: its `capture.json`, and the `label.json` of its roots."""

import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from kubedrill.formats.documents import Strict, load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import IncidentFolder, differing
from kubedrill.formats.truth import TRUTH_FILE

CAPTURE_FILE = "capture.json"


class Capture(Strict):
    """`notes` can tell of the repair, so they stay out of the snapshot. `hidden` counts placeholders."""

    version: Literal[1] = 1
    id: str = Field(pattern=r"^[\w-]+$")  # It becomes part of a trial's path.
    namespace: str
    start: datetime
    end: datetime
    notes: list[str] = []
    hidden: dict[str, int] | None = None
    checksums: dict[str, str]


class Label(Strict):
    """Somebody's word for the roots, where a played incident has a certificate."""

    version: Literal[1] = 1
    name: str
    family: str
    roots: list[str]
    checksums: dict[str, str]


class CapturedFolder(IncidentFolder):
    @property
    def capture(self) -> Path:
        return self.path / CAPTURE_FILE

    @property
    def label(self) -> Path:
        return self.path / "label.json"

    def verified_capture(self) -> Capture:
        capture = load(Capture, self.capture)
        self._require(of_evidence(self.checksums()), capture.checksums, "captured", "capture it again")
        return capture

    def verified_label(self) -> Label:
        if not self.label.exists():
            raise BadInput(
                f"{self.path} has no truth to score against: it is not labelled yet, or was packed without "
                f"truths. Name its roots with `kubedrill label {self.path} ENTITY...`, or move it away."
            )
        label = load(Label, self.label)
        self._require(self.checksums(), label.checksums, "labelled", "label it again with --replace")
        return label

    def _require(self, found: dict[str, str], recorded: dict[str, str], state: str, remedy: str) -> None:
        if altered := differing(found, recorded):
            raise BadInput(
                f"{self.path} is not as it was {state}: {', '.join(altered[:3])} differs. "
                f"Restore the folder, or {remedy}."
            )


def of_evidence(checksums: dict[str, str]) -> dict[str, str]:
    return {name: checksum for name, checksum in checksums.items() if name != TRUTH_FILE}


def evidence_sha256(checksums: dict[str, str]) -> str:
    """Of the evidence alone, so that a corrected truth leaves the incident the same."""
    return hashlib.sha256(json.dumps(of_evidence(checksums), sort_keys=True).encode()).hexdigest()
