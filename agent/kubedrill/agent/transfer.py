"""Files on their way to and from a sandbox that shares no disk with us. They travel as tars."""

import io
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from kubedrill.agent.sandbox import HOME, PROGRAMS, Limits, not_plain, too_large
from kubedrill.agent.supervision import bounded

_HEADERS = 1 << 16
_OWNER: dict[str, Any] = {"uid": 0, "gid": 0, "uname": "root", "gname": "root"}


@contextmanager
def packed(snapshot: Path, programs: Sequence[Path]) -> Iterator[IO[bytes]]:
    """HOME and PROGRAMS. HOME is sticky, so an agent can add files but not touch those that are there."""

    def tidy(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        mode = 0o1777 if f"/{entry.name}" == HOME else 0o755 if entry.isdir() else 0o644
        plain = entry.replace(mode=mode, **_OWNER, deep=False)
        return None if entry.issym() else plain

    def tidy_program(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        return entry.replace(mode=0o755 if entry.mode & 0o100 else 0o644, **_OWNER, deep=False)

    with tempfile.TemporaryFile() as stream:
        with tarfile.open(fileobj=stream, mode="w") as tar:
            tar.add(snapshot.resolve(), HOME, filter=tidy)
            folder = tarfile.TarInfo(PROGRAMS.lstrip("/"))
            folder.type, folder.mode = tarfile.DIRTYPE, 0o755
            tar.addfile(folder)
            for program in programs:
                tar.add(program.resolve(), f"{PROGRAMS}/{program.name}", filter=tidy_program)
        stream.seek(0)
        yield stream


def unpacked(name: str, chunks: Iterable[bytes], limit: int) -> bytes:
    """The plain file that a tar begins with. No more of the tar is read than such a file could fill."""
    start = bytearray()
    for chunk in chunks:
        start += chunk
        if len(start) > limit + _HEADERS:
            break
    with tarfile.open(fileobj=io.BytesIO(start), mode="r:") as tar:
        entry = tar.next()
        if not entry or not entry.isreg():
            raise not_plain(name)
        if entry.size > limit:
            raise too_large(name, limit)
        return bytes(start[entry.offset_data : entry.offset_data + entry.size])


def with_input(command: str, stdin: bytes, limits: Limits) -> list[str]:
    """A command line that brings its own standard input, which is text, and prints all to one stream."""
    return ["bash", "-c", 'printf %s "$0" | "$@" 2>&1', stdin.decode(), *bounded(command, limits)]
