"""An incident that an agent can be given: a certified one of ours, or one of ITBench's scenario folders."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import IncidentFolder, Record, incidents_in
from kubedrill.formats.snapshot import FILES, TOPOLOGY, file_sha256, link_or_copy
from kubedrill.formats.truth import TRUTH_FILE, Truth, load_truth

# ITBench keeps the truth and other verdicts beside the evidence, so only what is named here is shown.
_EVIDENCE = (*FILES.values(), TOPOLOGY, "alerts_*.json", "alerts/alerts_*.json", "metrics/*.tsv")


@dataclass(frozen=True)
class SavedIncident:
    id: str
    scenario: str
    seed: int | None
    family: str
    difficulty: str
    sha256: str
    truth: Truth
    evidence: Path
    record: Record | None

    @contextmanager
    def snapshot(self) -> Iterator[Path]:
        """A folder that holds all that an agent may see, and nothing else."""
        if self.record:
            yield self.evidence
            return
        with tempfile.TemporaryDirectory() as folder:
            for name, path in _evidence(self.evidence).items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                link_or_copy(path, Path(folder, name))
            yield Path(folder)


def load_incidents(folder: Path | str) -> list[SavedIncident]:
    """The incidents of a set, or the one that `folder` is. Each is checked before any is used."""
    folder = Path(folder)
    truths = sorted(folder.glob(TRUTH_FILE)) or sorted(folder.glob(f"[!.]*/{TRUTH_FILE}"))
    places = [IncidentFolder(truth.parent) for truth in truths]
    if all(place.record.exists() for place in places):
        incidents = list(map(certified, incidents_in(folder)))
    else:
        incidents = [certified(place) if place.record.exists() else _itbench(place.path) for place in places]
    seen: dict[str, Path] = {}
    for one in incidents:
        if seen.setdefault(one.id, one.evidence) != one.evidence:
            raise BadInput(f"{seen[one.id]} and {one.evidence} are both of {one.id}. Move one of them away.")
    return incidents


def certified(folder: IncidentFolder) -> SavedIncident:
    record = folder.verified()
    return SavedIncident(
        id=record.id,
        scenario=record.scenario,
        seed=record.seed,
        family=record.family.lower(),
        difficulty=record.plan.recipe.difficulty,
        sha256=_digest(record.checksums),
        truth=load_truth(folder.truth),
        evidence=folder.snapshot,
        record=record,
    )


def _itbench(folder: Path) -> SavedIncident:
    name = re.sub(r"[^\w-]", "-", folder.resolve().name)
    truth, files = load_truth(folder / TRUTH_FILE), _evidence(folder)
    if not files:
        raise BadInput(f"{folder} has a {TRUTH_FILE}, but no incident.json and no evidence of ITBench's")
    return SavedIncident(
        id=name,
        scenario=name,
        seed=None,
        family=next((fault.category.lower() for fault in truth.fault if fault.category), "unknown"),
        difficulty="unknown",
        sha256=_digest({file: file_sha256(path) for file, path in files.items()}),
        truth=truth,
        evidence=folder,
        record=None,
    )


def _evidence(folder: Path) -> dict[str, Path]:
    files = {path.relative_to(folder).as_posix(): path for name in _EVIDENCE for path in folder.glob(name)}
    for name, path in files.items():
        if path.resolve() != folder.resolve() / name:
            raise BadInput(
                f"{path} is reached by a link, which could show an agent any file. "
                "Copy the folder with `cp -rL`."
            )
    return files


def _digest(checksums: dict[str, str]) -> str:
    """Of the evidence alone, so that a corrected truth leaves the incident the same."""
    evidence = {name: checksum for name, checksum in checksums.items() if name != TRUTH_FILE}
    return hashlib.sha256(json.dumps(evidence, sort_keys=True).encode()).hexdigest()
