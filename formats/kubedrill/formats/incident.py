"""An incident's folder and its `incident.json`: the plan that was played and the proof of its truth."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePath
from typing import Literal

from pydantic import Field

from kubedrill.formats.documents import Json, Strict, load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.paths import is_desktop_file
from kubedrill.formats.plan import Plan
from kubedrill.formats.snapshot import file_sha256, require_within_limits

REFUSAL_FILE = "refusal.json"

type PartName = Literal["healthy", "broken", "caused", "evident", "clean"]


class Part(Strict):
    """One claim of the certificate, with the observations behind it."""

    name: PartName
    passed: bool
    finding: str
    observations: Json


class Window(Strict):
    start: datetime
    fault: datetime
    end: datetime


class Record(Strict):
    version: Literal[1] = 1
    id: str = Field(pattern=r"^[\w-]+$")  # It becomes part of a trial's path.
    scenario: str
    family: str
    seed: int
    plan: Plan
    versions: dict[str, str]
    window: Window
    certificate: list[Part]
    checksums: dict[str, str]


class Refusal(Strict):
    """Why a play did not become an incident. The last part of its certificate is the one that failed."""

    version: Literal[1] = 1
    scenario: str
    seed: int
    plan: Plan
    certificate: list[Part]
    starved: bool = False


@dataclass(frozen=True)
class IncidentFolder:
    path: Path

    @property
    def snapshot(self) -> Path:
        return self.path / "snapshot"

    @property
    def truth(self) -> Path:
        return self.path / "ground_truth.yaml"

    @property
    def record(self) -> Path:
        return self.path / "incident.json"

    def checksums(self) -> dict[str, str]:
        require_within_limits(self.snapshot)
        files = [self.truth, *sorted(path for path in self.snapshot.rglob("*") if not is_desktop_file(path))]
        return {path.relative_to(self.path).as_posix(): file_sha256(path) for path in files if path.is_file()}

    def verified(self) -> Record:
        """The record, if the snapshot and the truth are still the ones that were certified."""
        record = load(Record, self.record)
        if altered := differing(self.checksums(), record.checksums):
            raise BadInput(
                f"{self.path} is not as it was certified: {', '.join(altered[:3])} differs. "
                "Restore the folder, or remove it and generate it again."
            )
        return record


def differing(found: dict[str, str], recorded: dict[str, str]) -> list[str]:
    """The names of the files that were added, removed or altered."""
    names = {name for name, _ in found.items() ^ recorded.items()}
    return sorted(name for name in names if not is_desktop_file(PurePath(name)))


def certificate_in(folder: Path) -> list[Part]:
    """Of an incident, or of a play that was refused."""
    refusal = folder / REFUSAL_FILE
    return (
        load(Refusal, refusal) if refusal.exists() else load(Record, IncidentFolder(folder).record)
    ).certificate
