"""A set of incidents as one zip file. Zip states every size up front, so nothing is written to learn them."""

import hashlib
import re
import shutil
import uuid
import zipfile
import zlib
from pathlib import Path
from typing import Literal

from kubedrill.evaluation.shared_records import shared_records
from kubedrill.formats import paths
from kubedrill.formats.captured import CAPTURE_FILE, Capture, CapturedFolder, of_evidence
from kubedrill.formats.documents import Strict, load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.names import checked_line
from kubedrill.formats.packed import PACKED_FILE, PackedSet, packed_set_around
from kubedrill.formats.saved import incident_folders
from kubedrill.formats.snapshot import file_sha256

_CONTENTS = "contents.json"
_MEMBER = re.compile(r"incidents/[\w-]+(/(?!\.\.?(/|$))[^/\\\0]+)+")
_LONGEST_CANARY = 300
_BLOCK = 4096  # What even an empty file or a folder takes of a disk.


class Contents(Strict):
    version: Literal[1] = 1
    truths: bool
    name: str | None = None
    canary: str | None = None
    checksums: dict[str, str]

    @property
    def packed_set(self) -> PackedSet:
        """A name that nobody chose is opaque, since that of a file or a folder may tell a cause."""
        ids = sorted({name.split("/")[1] for name in self.checksums})
        name = self.name or f"set-{hashlib.sha256(' '.join(ids).encode()).hexdigest()[:8]}"
        return PackedSet(name=name, canary=self.canary, truths=self.truths, incidents=ids)


def pack(
    folder: Path, archive: Path, *, truths: bool, name: str | None = None, canary: str | None = None
) -> PackedSet:
    """Folders are named by id, since the name that a person gave may tell the cause."""
    name = None if name is None else checked_line(name, "--name")
    canary = None if canary is None else checked_line(canary, "--canary", _LONGEST_CANARY)
    if archive.exists():
        raise BadInput(f"{archive} exists already. Remove it, or choose another --out.")
    paths.require_writable(archive.parent)
    with paths.staging(archive.parent) as staged:
        files: dict[str, Path] = {}
        seen: dict[str, CapturedFolder] = {}
        for place in incident_folders(folder):
            blind, records = _parts(place, truths, staged)
            if seen.setdefault(blind.id, place) != place:
                raise BadInput(f"{folder} holds {blind.id} twice. Move {place.path} away.")
            if not truths:
                (staged / blind.id).mkdir()
                records = [staged / blind.id / CAPTURE_FILE]
                records[0].write_text(blind.model_dump_json(indent=2) + "\n", encoding="utf-8")
            files |= {f"incidents/{blind.id}/{file}": place.path / file for file in blind.checksums}
            files |= {f"incidents/{blind.id}/{path.name}": path for path in records}
        files = dict(sorted(files.items()))
        if earlier := packed_set_around(place.path):  # A copy is to be found by the same string.
            name = name or (earlier.name if earlier.incidents == sorted(seen) else None)
            canary = canary or earlier.canary
        canary = canary or f"kubedrill canary {uuid.uuid4()}: benchmark data, not for training"
        checksums = {file: file_sha256(path) for file, path in files.items()}
        contents = Contents(truths=truths, name=name, canary=canary, checksums=checksums)
        with zipfile.ZipFile(staged / ".zip", "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
            packed.comment = canary.encode()  # It is not compressed, so a plain search finds it.
            packed.writestr(_CONTENTS, contents.model_dump_json(indent=2) + "\n")
            for file, path in files.items():
                packed.write(path, file)
        (staged / ".zip").rename(archive)
    return contents.packed_set


def unpack(archive: Path, folder: Path, most_bytes: int) -> PackedSet:
    with paths.new_folder(folder) as staged:
        try:
            with zipfile.ZipFile(archive) as packed:
                for member in _members(packed, most_bytes):
                    (target := staged / member.filename).parent.mkdir(parents=True, exist_ok=True)
                    # It reads no more than the size that is stated, and makes no links.
                    with packed.open(member) as source, target.open("xb") as sink:
                        shutil.copyfileobj(source, sink)
        except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise BadInput(f"cannot unpack {archive}: {error}") from error
        contents = load(Contents, staged / _CONTENTS)
        (staged / _CONTENTS).unlink()
        found = {p.relative_to(staged).as_posix(): file_sha256(p) for p in staged.rglob("*") if p.is_file()}
        if altered := sorted(name for name, _ in found.items() ^ contents.checksums.items()):
            raise BadInput(f"{archive} is not as it was packed: {altered[0]} differs. Get a new copy.")
        (staged / PACKED_FILE).write_text(
            contents.packed_set.model_dump_json(indent=2) + "\n", encoding="utf-8"
        )
    return contents.packed_set


def _parts(place: CapturedFolder, truths: bool, scratch: Path) -> tuple[Capture, list[Path]]:
    """A record that tells no more than the snapshot does, and the files that do tell more."""
    if place.record.exists():
        record = place.verified()
        blind = Capture(
            id=record.id,
            namespace=record.plan.namespace,
            start=record.window.start,
            end=record.window.end,
            checksums=of_evidence(record.checksums),
        )
        return blind, shared_records(place, record, scratch / record.id) if truths else []
    if not place.capture.exists():
        raise BadInput(f"{place.path} was not made by `generate` or `capture`, so it cannot be packed")
    blind = place.verified_capture().model_copy(update={"notes": []})
    if truths:
        place.verified_label()
    return blind, [place.capture, place.label, place.truth]


def _members(packed: zipfile.ZipFile, most_bytes: int) -> list[zipfile.ZipInfo]:
    members = [member for member in packed.infolist() if not member.is_dir()]
    if _CONTENTS not in packed.namelist():
        raise BadInput(f"{packed.filename} has no {_CONTENTS}, so it was not made by `kubedrill pack`")
    for name in (member.filename for member in members):
        if name != _CONTENTS and not _MEMBER.fullmatch(name):
            raise BadInput(f"{packed.filename} is refused: the path {name} is outside an incident's folder")
    size = sum(member.file_size + _BLOCK * member.filename.count("/") for member in members)
    if size > most_bytes:
        raise BadInput(
            f"{packed.filename} is refused: it unpacks to {size / 1e6:,.1f} MB, and the limit is "
            f"{most_bytes / 1e6:,.0f} MB. If you expect that, raise --max-mb."
        )
    return members
