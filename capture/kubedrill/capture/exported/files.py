"""Finding and parsing the files that an option names."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import yaml
from google.protobuf.json_format import ParseError

from kubedrill.formats.documents import read_bytes
from kubedrill.formats.errors import BadInput
from kubedrill.formats.manifest_yaml import yaml_documents
from kubedrill.formats.notes import Notes
from kubedrill.formats.object_files import files_in

_GAP = re.compile(r"\s*")


def read_each[T](
    paths: Iterable[Path], read: Callable[[Path], Iterable[T]], what: str, notes: Notes
) -> Iterator[T]:
    """A file that was named must be readable. A folder may hold other things too, which are noted."""
    seen = set()
    for path in paths:
        for file in files_in(path):
            if file.resolve() in seen:
                continue
            seen.add(file.resolve())
            yield from read_one(file, read, what, notes, named=file == path)


def read_one[T](
    file: Path, read: Callable[[Path], Iterable[T]], what: str, notes: Notes, *, named: bool
) -> Iterator[T]:
    try:
        yield from read(file)
        return
    except KeyError as error:
        reason = f"the field {error} is missing"
    except (OSError, EOFError, ValueError, RecursionError, zlib.error, yaml.YAMLError, ParseError) as error:
        reason = " ".join(str(error).replace('in "<byte string>",', "at").split())
    except (TypeError, AttributeError, IndexError, OverflowError) as error:
        reason = f"it has another structure ({error})"
    if named:
        raise BadInput(f"cannot read {file} as {what}: {reason}")
    notes.add(f"files that could not be read as {what}", f"{file}: {reason}")


def opened(path: Path, errors: str = "strict") -> IO[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding="utf-8-sig", errors=errors)


def attachments_in(paths: Iterable[Path], notes: Notes) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for path in paths:
        for file in files_in(path):
            name = file.name if file == path else file.relative_to(path).as_posix()
            if found.setdefault(name, content := read_bytes(file)) != content:
                raise BadInput(f"two attachments are called {name}. Rename {file}.")
    notes.add("attachments, which are shown whole and must not tell the cause", count=len(found))
    return found


def json_documents(path: Path) -> Iterator[Any]:
    """One, one on each line, or several responses appended to one file."""
    with opened(path) as stream:
        text, decoder, at = stream.read(), json.JSONDecoder(), 0
    while (gap := _GAP.match(text, at)) and gap.end() < len(text):
        try:
            document, at = decoder.raw_decode(text, gap.end())
        except ValueError as error:
            raise ValueError(f"it must be JSON, and is not: {error}") from error
        yield document
    if not at:
        raise ValueError("it is empty")


def documents(path: Path) -> Iterable[Any]:
    if path.suffix.lower() in (".json", ".jsonl"):
        return json_documents(path)
    return yaml_documents(path.read_bytes(), path)
