"""The Kubernetes objects in a team's files."""

import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from kubedrill.apps.own.problems import Problems
from kubedrill.cluster import clients
from kubedrill.formats import limits
from kubedrill.formats.documents import Json, read_bytes
from kubedrill.formats.errors import BadInput
from kubedrill.formats.manifest_yaml import yaml_documents
from kubedrill.formats.notes import Notes
from kubedrill.formats.object_files import files_in, items_of

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_SUFFIXES = (".yaml", ".yml", ".json")
_BUILD_SECONDS = 120


class Written(NamedTuple):
    item: Json
    source: object  # The file or the template that it is in.


def objects_in(paths: Iterable[Path], others: set[Path], notes: Notes, problems: Problems) -> list[Written]:
    """`others` are files that a folder may hold for another purpose."""
    contents: dict[Path, bytes] = {}
    for path in paths:
        with problems.noting():
            contents |= _contents(path, others)
    return objects_from(contents.items(), notes, problems)


def objects_from(contents: Iterable[tuple[object, bytes]], notes: Notes, problems: Problems) -> list[Written]:
    found = []
    for source, content in contents:
        with problems.noting():
            for item in (item for document in documents_in(content, source) for item in items_of(document)):
                if not isinstance(item, dict) or "kind" not in item:
                    notes.add("documents left out as no Kubernetes objects", source)
                elif isinstance(metadata := item.get("metadata"), dict) and isinstance(
                    metadata.get("name"), str
                ):
                    found.append(Written(item, source))
                else:
                    problems.add(None, f"{source} holds a {item['kind']} that has no metadata.name")
    return found


def documents_in(content: bytes, source: object) -> list[object]:
    limits.require_bounded(content, source)
    try:
        return yaml_documents(content, source)
    except (yaml.YAMLError, ValueError) as error:
        raise limits.not_yaml(source, error) from error


def _contents(path: Path, others: set[Path]) -> Iterator[tuple[Path, bytes]]:
    folder = path.parent if path.name in _KUSTOMIZATIONS else path
    if any((folder / name).is_file() for name in _KUSTOMIZATIONS):
        yield folder, _built(folder)
        return
    files = files_in(path)
    if nested := [str(file.parent) for file in files if file.name in _KUSTOMIZATIONS]:
        raise BadInput(f"name the kustomization to build under `manifests`: {' or '.join(nested)}")
    for file in files:
        if file == path or (file.suffix.lower() in _SUFFIXES and file.resolve() not in others):
            yield file, read_bytes(file)


def _built(folder: Path) -> bytes:
    if not (kubectl := clients.kubectl() or shutil.which("kubectl")):
        raise BadInput(f"it takes kubectl to build {folder}, and there is none on PATH")
    try:
        done = subprocess.run(
            [kubectl, "kustomize", folder.absolute()], capture_output=True, timeout=_BUILD_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise BadInput(f"kustomize did not build {folder} in {_BUILD_SECONDS} s") from error
    if done.returncode:
        raise BadInput(f"kustomize cannot build {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
