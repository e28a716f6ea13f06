"""Writes files into a layer so that the same files give the same bytes: no times, and root owns all."""

import io
import tarfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

_ACCOUNTS = {"root": 0, "postgres": 999, "user": 1000, "nobody": 65534}
_FOLDERS = ("app", "dev", "etc", "home", "home/user", "opt", "proc", "usr", "usr/local", "usr/local/bin")
_FILES = {
    "etc/passwd": "".join(f"{name}:x:{n}:{n}::/home/{name}:/bin/bash\n" for name, n in _ACCOUNTS.items()),
    "etc/group": "".join(f"{name}:x:{n}:\n" for name, n in _ACCOUNTS.items()),
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    "etc/hosts": "127.0.0.1 localhost\n",
}
_LINKS = {
    "bin": "usr/local/bin",
    "lib": "lib64",  # arm64 programs look for their loader here.
    "usr/bin": "local/bin",
    "usr/lib64": "local/lib",  # Where the loader looks for what a foreign program needs, such as libstdc++.
    "usr/local/bin/sh": "bash",
}


def add(tar: tarfile.TarFile, root: Path, files: Iterable[Path], destination: str) -> None:
    names = {PurePosixPath(destination.lstrip("/"), path.relative_to(root)): path for path in files}
    for folder in sorted({parent for name in names for parent in name.parents[:-1]}):
        tar.addfile(_entry(str(folder), tarfile.DIRTYPE))
    for name, path in sorted(names.items()):
        if path.is_symlink():
            tar.addfile(_entry(str(name), tarfile.SYMTYPE, link=str(path.readlink())))
        else:
            add_file(tar, str(name), path.read_bytes(), executable=bool(path.stat().st_mode & 0o100))


def add_skeleton(tar: tarfile.TarFile) -> None:
    for folder in _FOLDERS:
        tar.addfile(_entry(folder, tarfile.DIRTYPE))
    tar.addfile(_entry("tmp", tarfile.DIRTYPE, mode=0o1777))
    for name, text in _FILES.items():
        add_file(tar, name, text.encode())
    for name, target in _LINKS.items():
        tar.addfile(_entry(name, tarfile.SYMTYPE, link=target))


def add_file(tar: tarfile.TarFile, name: str, content: bytes, *, executable: bool = False) -> None:
    entry = _entry(name, tarfile.REGTYPE, mode=0o755 if executable else 0o644)
    entry.size = len(content)
    tar.addfile(entry, io.BytesIO(content))


def _entry(name: str, kind: bytes, *, mode: int = 0o755, link: str = "") -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.type, entry.mode, entry.linkname = kind, mode, link
    return entry
