"""A team's own images, from archives, Docker or registries, as a store that our registry serves."""

import hashlib
import json
import re
import shutil
import tarfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kubedrill.cluster import engine, tools
from kubedrill.cluster.images import store
from kubedrill.cluster.images.catalogue import REGISTRY
from kubedrill.cluster.images.pulling import pulled
from kubedrill.formats import paths
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput, KubedrillError

_REFERENCE = re.compile(r"(?P<repository>[\w.:/-]+?)(:(?P<tag>\w[\w.-]*))?(@sha256:[0-9a-f]{64})?", re.ASCII)
_PULLS_AT_ONCE = 4


@dataclass(frozen=True)
class _Source:
    id: str
    archive: Path | None = None  # None where the engine has it.


def folder_of(name: str) -> Path:
    return paths.cache() / "images" / name


def import_images(
    references: Iterable[str], archives: list[Path], progress: tools.Progress
) -> tuple[str | None, dict[str, str]]:
    """The name of their store, unless all are kubedrill's own, and what each is called on a cluster."""
    names = {one: one for one in references}
    foreign = sorted(one for one in names if not one.startswith(f"{REGISTRY}/"))
    if not foreign:
        return None, names
    packed = {
        tag: _Source(id, path) for path in archives for id, entry in _entries(path) for tag in _tags(entry)
    }
    sources = {one: source for one in foreign if (source := _packed(one, packed))}
    sources |= _fetched([one for one in foreign if one not in sources], progress)
    served = {one: _served(one, source.id) for one, source in sources.items()}

    def build(folder: Path) -> None:
        progress(f"Importing {len(sources)} images")
        with paths.staging(folder.parent) as blobs:
            store.adopt(folder, {served[one]: _parts(source, blobs) for one, source in sources.items()})

    # Stored plans hold this name, so it depends on the images alone.
    name = f"app-{tools.fingerprint(repr([(served[one], sources[one].id) for one in foreign]))}"
    tools.cached(f"images/{name}", build)
    return name, names | {one: f"{REGISTRY}/{name}/{tag}" for one, tag in served.items()}


def _split(reference: str) -> tuple[str, str]:
    if not (found := _REFERENCE.fullmatch(reference.strip())):
        raise BadInput(f"{reference!r} is not the name of an image")
    return found["repository"], found["tag"] or "latest"


def _served(reference: str, id: str) -> str:
    """A tag that moves is replaced, since some admission policies of the scenarios forbid it."""
    repository, tag = _split(reference)
    pinned = id[-12:] if tag == "latest" or "@" in reference else tag
    return f"{repository.lower().replace(':', '-')}:{pinned}"


def _packed(reference: str, packed: dict[str, _Source]) -> _Source | None:
    """One side may leave out the registry that Docker assumes."""
    wanted = ":".join(_split(reference))
    near = {packed[tag] for tag in packed if tag.endswith(f"/{wanted}") or wanted.endswith(f"/{tag}")}
    if wanted not in packed and len({source.id for source in near}) > 1:
        raise BadInput(f"the archives hold several images that could be {reference}")
    return packed.get(wanted) or next(iter(near), None)


def _fetched(references: list[str], progress: tools.Progress) -> dict[str, _Source]:
    """Every image that cannot be had is reported in one message."""
    docker, local = None, "the Docker engine lacks them"
    try:
        docker = engine.connect() if references else None
    except BadInput as error:
        local = str(error).partition("\n")[0]

    def fetch(reference: str) -> _Source | KubedrillError:
        try:
            if docker:
                return _Source(docker.require(reference.strip(), None, progress))
            archive = pulled(reference.strip(), progress)
            return _Source(_entries(archive)[0][0], archive)
        except KubedrillError as error:
            return error

    with ThreadPoolExecutor(_PULLS_AT_ONCE) as pool:
        found = dict(zip(references, pool.map(fetch, references), strict=True))
    if missing := {one: error for one, error in found.items() if isinstance(error, KubedrillError)}:
        raise BadInput(
            f"could not pull {', '.join(missing)}. No archive under `images` holds them, and {local}."
            + "".join(f"\n  {one}: {error}" for one, error in missing.items())
            + "\nBuild each, log in to its registry with `docker login`, or list an archive under `images`."
        )
    return {one: source for one, source in found.items() if isinstance(source, _Source)}


def _tags(entry: Json) -> list[str]:
    return list(entry.get("RepoTags") or [])


def _entries(path: Path) -> list[tuple[str, Json]]:
    with _opened(path) as tar:
        entries = json.load(_member(tar, "manifest.json"))
        return [(hashlib.sha256(_member(tar, one["Config"]).read()).hexdigest(), one) for one in entries]


def _parts(source: _Source, blobs: Path) -> list[Path]:
    """Its configuration and its layers, each named by its digest."""
    if not (archive := source.archive):
        with engine.reporting("save an image"), (archive := blobs / "saved.tar").open("wb") as stream:
            stream.writelines(engine.connect().client.images.get(source.id).save())
    entry = next(one for id, one in _entries(archive) if id == source.id or not source.archive)
    parts = []
    with _opened(archive) as tar:
        for name in (entry["Config"], *entry["Layers"]):
            with (draft := blobs / "draft").open("w+b") as copy:
                shutil.copyfileobj(_member(tar, name), copy)
                copy.seek(0)
                digest = hashlib.file_digest(copy, "sha256").hexdigest()
            parts.append(draft.replace(blobs / digest))
    return parts


@contextmanager
def _opened(path: Path) -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(path) as tar:
            yield tar
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except (tarfile.TarError, EOFError, KeyError, TypeError, ValueError) as error:
        raise BadInput(f"{path} is not an archive as `docker save` writes it") from error


def _member(tar: tarfile.TarFile, name: str) -> IO[bytes]:
    if not (stream := tar.extractfile(name)):
        raise KeyError(name)
    return stream
