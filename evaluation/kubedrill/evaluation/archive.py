"""A set of incidents as one zip file. Zip states every size up front, so nothing is written to learn them."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import Literal

from kubedrill.formats import paths
from kubedrill.formats.captured import CAPTURE_FILE, Capture, CapturedFolder, of_evidence
from kubedrill.formats.documents import Strict, load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.saved import incident_folders
from kubedrill.formats.snapshot import file_sha256

_CONTENTS = "contents.json"
_MEMBER = re.compile(r"incidents/[\w-]+(/(?!\.\.?(/|$))[^/\\\0]+)+")
_BLOCK = 4096  # What even an empty file or a folder takes of a disk.


class Contents(Strict):
    version: Literal[1] = 1
    truths: bool
    checksums: dict[str, str]

    @property
    def incidents(self) -> int:
        return len({name.split("/")[1] for name in self.checksums})


def pack(folder: Path, archive: Path, *, truths: bool) -> Contents:
    """Folders are named by id, since the name that a person gave may tell the cause."""
    if archive.exists():
        raise BadInput(f"{archive} exists already. Remove it, or choose another --out.")
    paths.require_writable(archive.parent)
    with paths.staging(archive.parent) as staged:
        files: dict[str, Path] = {}
        seen: dict[str, CapturedFolder] = {}
        for place in incident_folders(folder):
            blind, records = _parts(place, truths)
            if seen.setdefault(blind.id, place) != place:
                raise BadInput(f"{folder} holds {blind.id} twice. Move {place.path} away.")
            if not truths:
                (staged / blind.id).mkdir()
                records = [staged / blind.id / CAPTURE_FILE]
                records[0].write_text(blind.model_dump_json(indent=2) + "\n", encoding="utf-8")
            files |= {f"incidents/{blind.id}/{name}": place.path / name for name in blind.checksums}
            files |= {f"incidents/{blind.id}/{path.name}": path for path in records}
        files = dict(sorted(files.items()))
        contents = Contents(
            truths=truths, checksums={name: file_sha256(path) for name, path in files.items()}
        )
        with zipfile.ZipFile(staged / ".zip", "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
            packed.writestr(_CONTENTS, contents.model_dump_json(indent=2) + "\n")
            for name, path in files.items():
                packed.write(path, name)
        (staged / ".zip").rename(archive)
    return contents


def unpack(archive: Path, folder: Path, most_bytes: int) -> Contents:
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
    return contents


def _parts(place: CapturedFolder, truths: bool) -> tuple[Capture, list[Path]]:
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
        return blind, [place.record, place.truth]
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
