"""A bundle as a folder, whether it came as one, as an archive, or as one file."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kubedrill.capture.exported.files import opened
from kubedrill.capture.exported.logs.formats import DUMP_END, DUMP_START
from kubedrill.formats import limits, paths
from kubedrill.formats.errors import BadInput

_DUMP = re.compile(r'\s*(?:(?P<json>\{).*?"kind": "NodeList"|apiVersion: v1\n)', re.DOTALL)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise BadInput(f"{path} does not exist")
    if path.is_dir():
        yield path
        return
    with paths.temporary() as private:
        (folder := private / path.name).mkdir()
        try:
            _unpack(path, folder)
        except (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError) as error:
            raise BadInput(f"cannot unpack {path}: {error}") from error
        yield folder


def _unpack(path: Path, folder: Path) -> None:
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            size = 0
            for member in tar:
                if member.isfile():  # A link only repeats a log.
                    limits.require_size(
                        f"{path}, unpacked,", size := size + member.size, limits.SNAPSHOT_BYTES
                    )
                    tar.extract(member, folder, filter="data")
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.require_size(f"{path}, unpacked,", size, limits.SNAPSHOT_BYTES)
            archive.extractall(folder)
    else:
        _split_dump(path, folder)


def _split_dump(path: Path, folder: Path) -> None:
    """Without --output-directory, `kubectl cluster-info dump` prints objects and logs by turns."""
    with opened(path, errors="replace") as stream:
        if not (dump := _DUMP.match(stream.read(200))):
            return
        stream.seek(0)
        name, in_log = "dump.json" if dump["json"] else "dump.yaml", False
        with (
            (folder / name).open("w", encoding="utf-8") as objects,
            (folder / "dump.log").open("w", encoding="utf-8") as logs,
        ):
            for text in stream:
                in_log = in_log or bool(DUMP_START.match(text))
                (logs if in_log else objects).write(text)
                in_log = in_log and not DUMP_END.search(text)
