"""The sandbox on Linux: fresh namespaces around a root file system that holds nothing of the host's."""

import os
import shutil
import stat
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kubedrill.agent.sandbox import (
    ENVIRONMENT,
    HOME,
    HOSTNAME,
    MIB,
    NOBODY,
    PROGRAMS,
    Limits,
    Outcome,
    missing,
    not_plain,
    too_large,
)
from kubedrill.agent.supervision import bounded, supervise
from kubedrill.formats.errors import BadInput


@contextmanager
def open_bubblewrap(root: Path) -> Iterator["Bubblewrap"]:
    """Proves that the sandbox works, or refuses.

    A process can read the host path of each of its mounts in /proc, and such paths may hold the name of
    the tool or of a scenario. So all that is mounted is first placed in a temporary folder.
    """
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        shutil.copytree(root, stage / "root", symlinks=True, copy_function=_link_or_copy)
        (stage / "root").chmod(0o755)
        (stage / "nothing").mkdir()
        sandbox = Bubblewrap(stage)
        try:
            with sandbox.workspace(stage / "nothing") as workspace:
                trial = workspace.run("true", b"", Limits(seconds=60), threading.Event())
            problem = (
                (trial.output.decode(errors="replace").strip() or "it failed") if trial.exit_code else None
            )
        except OSError as error:
            problem = str(error)
        if problem:
            raise BadInput(
                f"bubblewrap does not work here, and no agent runs without a sandbox: {problem}\n"
                "It needs root or unprivileged user namespaces, and a TMPDIR from which programs can run."
            )
        yield sandbox


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, stage: Path) -> None:
        self._stage = stage

    @contextmanager
    def workspace(self, snapshot: Path, programs: Sequence[Path] = ()) -> Iterator["_Workspace"]:
        with tempfile.TemporaryDirectory(dir=self._stage) as name:
            folder = Path(name)
            # A link would be followed on the host when it is mounted.
            shutil.copytree(snapshot, folder / "data", ignore=_links)
            (folder / "home").mkdir()
            (folder / "opt").mkdir()
            for program in programs:
                shutil.copy(program, folder / "opt")
            for path in folder.rglob("*"):
                path.chmod(0o755 if path.is_dir() else 0o644)
            if os.geteuid() == 0:
                os.chown(folder / "home", NOBODY, NOBODY)
            yield _Workspace(self._stage / "root", folder)


class _Workspace:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root = root
        self._folder = folder

    def run(self, command: str, stdin: bytes, limits: Limits, stop: threading.Event) -> Outcome:
        options = [
            *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
            *("--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", HOSTNAME),
            *("--ro-bind", self._root, "/", "--proc", "/proc", "--dev", "/dev"),
            *("--perms", "1777", "--size", limits.file_bytes, "--tmpfs", "/tmp"),
            *("--perms", "1777", "--size", 64 * MIB, "--tmpfs", "/dev/shm", "--remount-ro", "/dev"),
            *("--ro-bind", self._folder / "opt", PROGRAMS),
            *("--bind", self._folder / "home", HOME, "--chdir", HOME),
        ]
        for entry in sorted((self._folder / "data").iterdir()):
            options += ["--ro-bind", entry, f"{HOME}/{entry.name}"]
        for variable, value in (ENVIRONMENT | {"PATH": "/usr/local/bin"}).items():
            options += ["--setenv", variable, value]
        if os.geteuid() == 0:
            # In a user namespace root would still own the host's devices. So become nobody for real.
            options += [
                "--cap-add",
                "CAP_SETUID",
                "--cap-add",
                "CAP_SETGID",
                "--cap-add",
                "CAP_SYS_CHROOT",
                "--",
            ]
            options += ["chroot", f"--userspec={NOBODY}:{NOBODY}", "--groups=", "--skip-chdir", "/"]
        else:
            options += ["--unshare-user", "--disable-userns", "--uid", NOBODY, "--gid", NOBODY, "--"]
        return supervise(
            [str(self._root / "usr/local/bin/bwrap"), *map(str, options), *bounded(command, limits)],
            stdin,
            limits,
            stop,
        )

    def read(self, name: str, limit: int) -> bytes:
        path = self._folder / "home" / name
        try:
            # The agent could leave a link here, to a file of the host that it cannot read itself.
            with open(
                path, "rb", opener=lambda p, flags: os.open(p, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
            ) as stream:
                if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                    raise not_plain(name)
                content = stream.read(limit + 1)
        except FileNotFoundError as error:
            raise missing(name) from error
        except OSError as error:
            raise not_plain(name) from error
        if len(content) > limit:
            raise too_large(name, limit)
        return content


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # Another file system.
        shutil.copy2(source, target)


def _links(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(folder, name).is_symlink()]
