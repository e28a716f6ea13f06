"""Where shipped data and the user's cache are, and how a folder comes to appear whole."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

import platformdirs

from kubedrill.formats import process_tags
from kubedrill.formats.errors import BadInput

_PARTIAL = ".partial-"
_DESKTOP_FILE = re.compile(r"\.DS_Store|\._.*|\.directory|Thumbs\.db|desktop\.ini", re.IGNORECASE)


def shipped(name: str) -> Path:
    """Data of the distribution. A checkout's own wins, since an editable install copies it."""
    package = Path(__file__).parents[1]
    checkout = package.parents[1]
    return (checkout if package.parent.name == "formats" else package / "_data") / name


def cache() -> Path:
    return Path(os.environ.get("KUBEDRILL_CACHE") or platformdirs.user_cache_dir("kubedrill")).absolute()


def is_desktop_file(path: PurePath) -> bool:
    """Whether it is of the kind that a file manager, or macOS's tar, leaves in a folder unasked."""
    return bool(_DESKTOP_FILE.fullmatch(path.name))


def copy_tree(
    source: Path,
    target: Path,
    *,
    ignore: Callable[[str, list[str]], Iterable[str]] | None = None,
    copy: Callable[[str, str], object] = shutil.copy2,
) -> None:
    """Links stay links. On a full disk `copytree` would name every file, and this names the first."""
    try:
        shutil.copytree(source, target, symlinks=True, ignore=ignore, copy_function=copy)
    except shutil.Error as error:
        (_, _, why), *_ = error.args[0]
        raise OSError(f"cannot copy {source}: {why}") from None


def require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise BadInput(f"cannot write to {folder}: {reason}. Choose another folder.") from error


@contextmanager
def staging(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent`, to be filled and then renamed. If it is not renamed, it is removed."""
    sweep(parent)
    folder = parent / f"{_PARTIAL}{process_tags.own_tag()}-{uuid.uuid4().hex[:12]}"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def temporary() -> Iterator[Path]:
    """A private folder in TMPDIR."""
    sweep(Path(tempfile.gettempdir()))
    with tempfile.TemporaryDirectory(prefix=f"{_PARTIAL}{process_tags.own_tag()}-") as name:
        yield Path(name)


def sweep(parent: Path) -> None:
    """Removes the staged and temporary folders of processes that were killed."""
    for folder in parent.glob(f"{_PARTIAL}*"):
        if process_tags.has_died(folder.name.removeprefix(_PARTIAL)):
            with suppress(RecursionError):  # An agent may have dug deep.
                shutil.rmtree(folder, ignore_errors=True)


def publish(staged: Path, target: Path) -> None:
    """Gives a staged folder its name. Where another run got there first, that one's work stands."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        staged.rename(target)
    except OSError:
        if not target.is_dir():
            raise


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """A folder to fill, which then becomes `target`. That may be empty, but may hold nothing of value."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise BadInput(f"{target} exists already. Remove it, or choose another --out.")
    require_writable(target.resolve().parent)
    with staging(target.resolve().parent) as staged:
        yield staged
        staged.rename(target.resolve())


def replace_file(path: Path, text: str) -> None:
    with staging(path.parent) as staged:
        (staged / path.name).write_text(text, encoding="utf-8")
        (staged / path.name).replace(path)
