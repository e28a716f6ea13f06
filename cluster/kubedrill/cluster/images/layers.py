"""Builds one layer, an uncompressed tar named by its SHA-256. No program in it is ever run here."""

import shutil
import subprocess
import tarfile
from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile

from kubedrill.cluster import engine, tools
from kubedrill.cluster.images import tars
from kubedrill.cluster.images.catalogue import (
    BytecodeLayer,
    OwnLayer,
    PackageLayer,
    SourceLayer,
    WheelLayer,
    catalogue,
)
from kubedrill.formats import paths
from kubedrill.formats.snapshot import file_sha256

SKELETON = "skeleton"
_SITE_PACKAGES = f"{tools.PREFIX}/lib/python{tools.PYTHON}/site-packages"


def layer(name: str, architecture: str, progress: tools.Progress) -> Path:
    recipe = None if name == SKELETON else catalogue().layers[name]
    subdir = tools.IMAGE_SUBDIRS[architecture]
    inputs: list[Path | str] = []
    match recipe:
        case PackageLayer():
            inputs = [tools.lock_file(name, subdir)]
        case WheelLayer():
            inputs = [tools.lock_file(name, tools.WHEELS), architecture]
        case SourceLayer():
            inputs = [*_sources(recipe)]
        case BytecodeLayer():
            inputs = [tools.PYTHON, *(part for file in _modules(recipe).items() for part in file)]
        case OwnLayer():
            inputs = [version("kubedrill"), *(part for file in _own_files(recipe).items() for part in file)]

    def write(archive: Path) -> None:
        with tarfile.open(archive, "w") as tar, paths.staging(archive.parent) as root:
            match recipe:
                case PackageLayer():
                    tools.install(name, subdir, root, tools.PREFIX, progress)
                    source = next(root.glob(recipe.take_from)) if recipe.take_from else root
                    files = _matching(source, recipe.keep) - _matching(source, recipe.drop)
                    place = recipe.place_at or tools.PREFIX
                    files = _with_libraries(source, files) | _matching(source, recipe.static)
                    _add_compiled(tar, source, files, place, progress)
                case WheelLayer():
                    tools.install_wheels(name, architecture, root, progress)
                    files = _matching(root, ["*"]) - _matching(root, ["bin", *recipe.wheels.drop])
                    _add_compiled(tar, root, files, _SITE_PACKAGES, progress)
                case SourceLayer():
                    folder = paths.shipped(recipe.folder)
                    tars.add(tar, folder, _sources(recipe), f"/app/{folder.name}")
                case BytecodeLayer():
                    _add_bytecode(tar, root, _modules(recipe), progress)
                case OwnLayer():
                    _install_kubedrill(recipe, root)
                    _add_compiled(tar, root, _matching(root, ["*"]), _SITE_PACKAGES, progress)
                case None:
                    tars.add_skeleton(tar)

    return _cached(name, write, Path(__file__), Path(tars.__file__), repr(recipe), *inputs)


def upstream_layer(image: str, architecture: str, progress: tools.Progress) -> Path:
    """All the files of an image, as one layer."""
    return _cached(
        "upstream", lambda archive: engine.export(image, architecture, archive, progress), image, architecture
    )


def _cached(name: str, write: Callable[[Path], None], *inputs: Path | str) -> Path:
    def build(folder: Path) -> None:
        write(archive := folder / "layer.tar")
        archive.rename(folder / file_sha256(archive))

    return next(tools.cached(f"layers/{name}-{tools.fingerprint(*inputs)}", build).iterdir())


def _sources(recipe: SourceLayer) -> list[Path]:
    return sorted(paths.shipped(recipe.folder).rglob("*.py"))


def _modules(recipe: BytecodeLayer) -> dict[str, Path]:
    """By their places in /app."""
    return {
        place if place.endswith(".py") else f"{place}/{path.name}": path
        for place, pattern in recipe.bytecode.items()
        for path in sorted(paths.shipped("").glob(pattern))
    }


def _add_bytecode(
    tar: tarfile.TarFile, root: Path, modules: dict[str, Path], progress: tools.Progress
) -> None:
    """Each is named for its place, and has no docstrings."""
    for place, source in modules.items():
        (root / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / place)
    _compile([root / place for place in modules], root, "/app", progress, "-b", "-o2")
    tars.add(tar, root, root.rglob("*.pyc"), "/app")


def _compile(sources: list[Path], root: Path, destination: str, progress: tools.Progress, *more: str) -> None:
    """Hash-based, because a layer's file times are all zero."""
    python = tools.host_tools("python", progress) / "bin/python"
    options = ["-qf", "--invalidation-mode=unchecked-hash", f"-s{root}", f"-p{destination}", "-i-", *more]
    listing = "\n".join(map(str, sources)).encode()
    subprocess.run([python, "-I", "-m", "compileall", *options], input=listing, check=True)


def _own_files(recipe: OwnLayer) -> dict[str, Path]:
    """By their names in an installed kubedrill. In a checkout, the package lies in several folders."""
    package = find_spec("kubedrill")
    assert package
    roots = [Path(root) for root in package.submodule_search_locations or []]
    parts = {part.name: part for root in reversed(roots) for part in root.glob("[a-z]*")}
    parts |= {f"_data/{name}": paths.shipped(name) for name in recipe.data}
    return {
        f"kubedrill/{name}/{path.relative_to(folder)}": path
        for name, folder in sorted(parts.items())
        for path in sorted(_matching(folder, ["*"]))
    }


def _install_kubedrill(recipe: OwnLayer, root: Path) -> None:
    for name, path in _own_files(recipe).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, root / name)
    (about := root / f"kubedrill-{version('kubedrill')}.dist-info").mkdir()
    (about / "METADATA").write_text(f"Name: kubedrill\nVersion: {version('kubedrill')}\n")


def _matching(root: Path, patterns: list[str]) -> set[Path]:
    """The files that the patterns match, and those in folders that they match."""
    found = {match for pattern in patterns for match in root.glob(pattern)}
    found |= {path for folder in found if not folder.is_symlink() for path in folder.rglob("*")}
    return {path for path in found if path.is_file() and path.suffix not in (".pyc", ".a")}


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


def _add_compiled(
    tar: tarfile.TarFile, root: Path, files: set[Path], destination: str, progress: tools.Progress
) -> None:
    """Bytecode cuts a service's start to a third."""
    if sources := sorted(path for path in files if path.suffix == ".py"):
        _compile(sources, root, destination, progress)
        tag = f"cpython-{tools.PYTHON.replace('.', '')}"
        files = files | {path.parent / f"__pycache__/{path.stem}.{tag}.pyc" for path in sources}
    tars.add(tar, root, files, destination)
