"""Finding and parsing the files that an option names."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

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
            try:
                yield from read(file)
            except KeyError as error:
                _unreadable(file, file == path, what, f"the field {error} is missing", notes)
            except (OSError, EOFError, ValueError, RecursionError, yaml.YAMLError, ParseError) as error:
                _unreadable(
                    file,
                    file == path,
                    what,
                    " ".join(str(error).replace('in "<byte string>",', "at").split()),
                    notes,
                )
            except (TypeError, AttributeError, IndexError, OverflowError) as error:
                _unreadable(file, file == path, what, f"it has another structure ({error})", notes)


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
    text, decoder, at = path.read_text(encoding="utf-8-sig"), json.JSONDecoder(), 0
    while (gap := _GAP.match(text, at)) and gap.end() < len(text):
        document, at = decoder.raw_decode(text, gap.end())
        yield document
    if not at:
        raise ValueError("it is empty")


def documents(path: Path) -> Iterable[Any]:
    if path.suffix.lower() in (".json", ".jsonl"):
        return json_documents(path)
    return yaml_documents(path.read_bytes(), path)


def _unreadable(file: Path, named: bool, what: str, reason: str, notes: Notes) -> None:
    if named:
        raise BadInput(f"cannot read {file} as {what}: {reason}")
    notes.add(f"files that could not be read as {what}", f"{file}: {reason}")
