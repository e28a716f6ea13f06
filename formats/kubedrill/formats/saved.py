"""An incident that an agent can be given: a certified one, a labelled one, or a folder of ITBench's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from kubedrill.formats import paths
from kubedrill.formats.captured import CAPTURE_FILE, Capture, CapturedFolder, Label, evidence_sha256
from kubedrill.formats.documents import load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import IncidentFolder, Record
from kubedrill.formats.packed import PackedSet, packed_set_around
from kubedrill.formats.snapshot import FILES, TOPOLOGY, file_sha256, link_or_copy
from kubedrill.formats.suite import plan_digest
from kubedrill.formats.truth import TRUTH_FILE, WITHHELD, Truth, load_truth

# ITBench keeps the truth and other verdicts beside the evidence, so only what is named here is shown.
_EVIDENCE = (*FILES.values(), TOPOLOGY, "alerts_*.json", "alerts/alerts_*.json", "metrics/[!.]*.tsv")
_MARKS = ("incident.json", CAPTURE_FILE, TRUTH_FILE)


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
    record_file: Path | None  # Of a certified one.
    label: Label | None = None
    packed_set: PackedSet | None = None
    plan_digest: str | None = None

    @property
    def record(self) -> Record | None:
        """It is read each time, since the plans of a large set would take gigabytes of memory."""
        return load(Record, self.record_file) if self.record_file else None

    @contextmanager
    def snapshot(self) -> Iterator[Path]:
        """A folder that holds all that an agent may see, and nothing else."""
        if not (self.record_file or self.label or self.truth.withheld):
            shown = _evidence(self.evidence)
        elif any(map(paths.is_desktop_file, found := list(self.evidence.rglob("*")))):
            shown = {  # No checksum vouches for what those hold.
                path.relative_to(self.evidence).as_posix(): path
                for path in found
                if path.is_file() and not (path.is_symlink() or paths.is_desktop_file(path))
            }
        else:
            yield self.evidence
            return
        with paths.temporary() as folder:
            for name, path in shown.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                link_or_copy(path, Path(folder, name))
            yield folder


def load_incidents(folder: Path | str, *, allow_withheld: bool = False) -> list[SavedIncident]:
    """The incidents of a set, or the one that `folder` is. Each is checked before any is used.

    Those that were packed without truths are refused, unless they are allowed.
    """
    incidents = [_saved(one, allow_withheld) for one in incident_folders(Path(folder))]
    seen: dict[str, Path] = {}
    for one in incidents:
        if seen.setdefault(one.id, one.evidence) != one.evidence:
            raise BadInput(f"{seen[one.id]} and {one.evidence} are both of {one.id}. Move one of them away.")
    return incidents


def incident_folders(folder: Path) -> list[CapturedFolder]:
    """`folder` if it is an incident of any sort, else those in it and in its `incidents` folder."""
    for patterns in ([""], ["incidents/[!.]*/", "[!.]*/"]):
        marks = [pattern + mark for pattern in patterns for mark in _MARKS]
        if found := sorted({path.parent for mark in marks for path in folder.glob(mark)}):
            return list(map(CapturedFolder, found))
    raise BadInput(f"{folder} holds no incidents. Make some with `kubedrill generate --out {folder}`.")


def certified(folder: IncidentFolder) -> SavedIncident:
    record = folder.verified()
    return SavedIncident(
        id=record.id,
        scenario=record.scenario,
        seed=record.seed,
        family=record.family.lower(),
        sha256=evidence_sha256(record.checksums),
        difficulty=record.plan.recipe.difficulty,
        truth=load_truth(folder.truth),
        evidence=folder.snapshot,
        record_file=folder.record.absolute(),
        plan_digest=plan_digest(record.plan),
    )


def vouched(folder: CapturedFolder) -> SavedIncident:
    """A certified or a labelled one."""
    return _labelled(folder) if folder.capture.exists() and not folder.record.exists() else certified(folder)


def _saved(folder: CapturedFolder, allow_withheld: bool) -> SavedIncident:
    if not (folder.record.exists() or folder.capture.exists()):
        return _itbench(folder.path)
    packed = packed_set_around(folder.path)
    withheld = packed and not (packed.truths or folder.label.exists() or folder.record.exists())
    return replace(
        _without_truth(folder) if withheld and allow_withheld else vouched(folder), packed_set=packed
    )


def _without_truth(folder: CapturedFolder) -> SavedIncident:
    capture = folder.verified_capture()
    return SavedIncident(
        id=capture.id,
        scenario=capture.id,
        seed=None,
        family="unknown",
        difficulty="unknown",
        sha256=evidence_sha256(capture.checksums),
        truth=WITHHELD,
        evidence=folder.snapshot,
        record_file=None,
    )


def _labelled(folder: CapturedFolder) -> SavedIncident:
    label = folder.verified_label()
    return SavedIncident(
        id=load(Capture, folder.capture).id,
        scenario=label.name,
        seed=None,
        family=label.family,
        difficulty="unknown",
        sha256=evidence_sha256(label.checksums),
        truth=load_truth(folder.truth),
        evidence=folder.snapshot,
        record_file=None,
        label=label,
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
        sha256=evidence_sha256({file: file_sha256(path) for file, path in files.items()}),
        truth=truth,
        evidence=folder,
        record_file=None,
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
