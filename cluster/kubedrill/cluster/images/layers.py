"""Builds one layer: an uncompressed tar, since it only ever travels within the machine."""

import hashlib
import io
import subprocess
import tarfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile

from kubedrill.cluster import tools
from kubedrill.cluster.images.catalogue import PackageLayer, SourceLayer, catalogue
from kubedrill.formats import paths

SKELETON = "skeleton"
_ACCOUNTS = {"root": 0, "postgres": 999, "user": 1000, "nobody": 65534}
_FILES = {
    "etc/passwd": "".join(f"{name}:x:{n}:{n}::/home/{name}:/bin/bash\n" for name, n in _ACCOUNTS.items()),
    "etc/group": "".join(f"{name}:x:{n}:\n" for name, n in _ACCOUNTS.items()),
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    "etc/hosts": "127.0.0.1 localhost\n",
}
_LINKS = {"bin": "usr/local/bin", "usr/bin": "local/bin", "usr/local/bin/sh": "bash"}


def layer(name: str, progress: tools.Progress) -> Path:
    """The layer's tar. Its name is its SHA-256."""
    recipe = None if name == SKELETON else catalogue().layers[name]
    inputs = (
        _sources(recipe) if isinstance(recipe, SourceLayer) else [tools.lock_file(name)] if recipe else []
    )

    def build(folder: Path) -> None:
        archive = folder / "layer.tar"
        with tarfile.open(archive, "w") as tar:
            match recipe:
                case PackageLayer():
                    with paths.staging(folder) as prefix:
                        tools.install(name, prefix, tools.PREFIX, progress)
                        progress(f"Building the {name} layer")
                        _add_packages(tar, prefix / recipe.take_from, recipe)
                case SourceLayer():
                    _add(tar, paths.shipped(recipe.folder), inputs, f"/app/{recipe.folder}")
                case None:
                    _add_skeleton(tar)
        with archive.open("rb") as stream:
            archive.rename(folder / hashlib.file_digest(stream, "sha256").hexdigest())

    fingerprint = tools.fingerprint(Path(__file__), repr(recipe), *inputs)
    return next(tools.cached(f"layers/{name}-{fingerprint}", build).iterdir())


def _sources(recipe: SourceLayer) -> list[Path]:
    return sorted(paths.shipped(recipe.folder).rglob("*.py"))


def _add_packages(tar: tarfile.TarFile, root: Path, recipe: PackageLayer) -> None:
    files = _matching(root, recipe.keep) - _matching(root, recipe.drop)
    files = _with_libraries(root, {path for path in files if path.suffix not in (".pyc", ".a")})
    if sources := [path for path in files if path.suffix == ".py"]:
        files |= _compiled(root, sources)
    _add(tar, root, files, recipe.place_at or tools.PREFIX)


def _matching(root: Path, patterns: list[str]) -> set[Path]:
    """The files that the patterns match, and those in folders that they match."""
    found = {match for pattern in patterns for match in root.glob(pattern)}
    found |= {path for folder in found if not folder.is_symlink() for path in folder.rglob("*")}
    return {path for path in found if path.is_file()}


def _with_libraries(root: Path, files: set[Path]) -> set[Path]:
    complete: set[Path] = set()
    while files:
        path = files.pop()
        complete.add(path)
        if path.is_symlink():
            files |= {path.parent.joinpath(path.readlink())} - complete
        else:
            files |= {
                root / "lib" / name for name in _needed(path) if (root / "lib" / name).exists()
            } - complete
    return complete


def _needed(path: Path) -> list[str]:
    with path.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            return []
        segments = [s for s in ELFFile(stream).iter_segments() if isinstance(s, DynamicSegment)]
        return [vars(tag)["needed"] for segment in segments for tag in segment.iter_tags("DT_NEEDED")]


def _compiled(root: Path, sources: list[Path]) -> set[Path]:
    """Bytecode cuts a service's start to a third. Hash-based, because a layer's file times are all zero."""
    command = [f"{root}/bin/python", "-I", "-m", "compileall", "-qf", "--invalidation-mode=unchecked-hash"]
    listing = "\n".join(map(str, sources)).encode()
    subprocess.run([*command, "-s", root, "-p", tools.PREFIX, "-i", "-"], input=listing, check=True)
    return {pyc for path in sources for pyc in path.parent.glob(f"__pycache__/{path.stem}.cpython-???.pyc")}


def _add(tar: tarfile.TarFile, root: Path, files: Iterable[Path], destination: str) -> None:
    names = {PurePosixPath(destination.lstrip("/"), path.relative_to(root)): path for path in files}
    for folder in sorted({parent for name in names for parent in name.parents[:-1]}):
        tar.addfile(_entry(str(folder), tarfile.DIRTYPE))
    for name, path in sorted(names.items()):
        if path.is_symlink():
            tar.addfile(_entry(str(name), tarfile.SYMTYPE, link=str(path.readlink())))
        else:
            _add_file(tar, str(name), path.read_bytes(), executable=bool(path.stat().st_mode & 0o100))


def _add_skeleton(tar: tarfile.TarFile) -> None:
    for folder in (
        "app",
        "dev",
        "etc",
        "home",
        "home/user",
        "opt",
        "proc",
        "usr",
        "usr/local",
        "usr/local/bin",
    ):
        tar.addfile(_entry(folder, tarfile.DIRTYPE))
    tar.addfile(_entry("tmp", tarfile.DIRTYPE, mode=0o1777))
    for name, text in _FILES.items():
        _add_file(tar, name, text.encode(), executable=False)
    for name, target in _LINKS.items():
        tar.addfile(_entry(name, tarfile.SYMTYPE, link=target))


def _add_file(tar: tarfile.TarFile, name: str, content: bytes, *, executable: bool) -> None:
    entry = _entry(name, tarfile.REGTYPE, mode=0o755 if executable else 0o644)
    entry.size = len(content)
    tar.addfile(entry, io.BytesIO(content))


def _entry(name: str, kind: bytes, *, mode: int = 0o755, link: str = "") -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.type, entry.mode, entry.linkname = kind, mode, link
    return entry
