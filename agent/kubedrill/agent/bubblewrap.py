"""The sandbox on Linux: fresh namespaces around a root file system that holds nothing of the host's."""

import errno
import os
import shlex
import socket
import stat
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from kubedrill.agent import gateway, scratch
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import (
    HOME,
    HOSTNAME,
    MIB,
    NOBODY,
    PROGRAMS,
    CommandResult,
    Limits,
    missing,
    not_plain,
    too_large,
)
from kubedrill.agent.supervision import bounded, supervise
from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import link_or_copy

_WAY_OUT = "/dev/proxy"
# The kernel counts processes by user id across the machine, so all of this process's sandboxes share these.
_users: set[int] = set()
_choosing = threading.Lock()


@contextmanager
def open_bubblewrap(root: Path, equipment: Equipment | None = None) -> Iterator["Bubblewrap"]:
    """Proves that the sandbox works, or refuses.

    A process can read the host path of each of its mounts in /proc, and such paths may hold the name of
    the tool or of a scenario. So all that is mounted is first placed in a temporary folder.
    """
    with paths.temporary() as stage, ExitStack() as cleanup:
        _copy_tree(root, stage / "root")
        (stage / "nothing").mkdir()
        try:
            with Bubblewrap(stage, Equipment()).workspace(stage / "nothing") as workspace:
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
        if equipment and equipment.hosts:
            listener = cleanup.enter_context(gateway.outside(str(stage / "way"), equipment.hosts))
            cleanup.callback(listener.shutdown, socket.SHUT_RDWR)
        yield Bubblewrap(stage, equipment or Equipment())


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, stage: Path, equipment: Equipment) -> None:
        self._stage = stage
        self._equipment = equipment
        self._own = _furnished(Path(tempfile.mkdtemp(dir=stage)), equipment.programs)

    @contextmanager
    def workspace(self, snapshot: Path, programs: Sequence[Path] = ()) -> Iterator["_Workspace"]:
        with tempfile.TemporaryDirectory(dir=self._stage) as name, _own_user() as user:
            folder = Path(name)
            # A link would be followed on the host when it is mounted.
            _copy_tree(snapshot, folder / "data", ignore=_links)
            (folder / "home").mkdir()
            (folder / "home").chmod(0o755)  # bwrap enters it before it becomes the folder's owner.
            if os.geteuid() == 0:
                os.chown(folder / "home", user, NOBODY)
            accounts = (self._stage / "root/etc/passwd").read_text()
            (folder / "passwd").write_text(accounts.replace(f":x:{NOBODY}:", f":x:{user}:"))
            (folder / "passwd").chmod(0o644)
            opt = (
                _furnished(folder / "opt", [*self._equipment.programs, *programs]) if programs else self._own
            )
            try:
                yield _Workspace(self._stage, folder, opt, self._equipment, user)
            finally:
                scratch.remove(folder / "home")


class _Workspace:
    def __init__(self, stage: Path, folder: Path, opt: Path, equipment: Equipment, user: int) -> None:
        self._stage, self._root = stage, stage / "root"
        self._folder, self._opt = folder, opt
        self._equipment, self._user = equipment, user

    def run(self, command: str, stdin: bytes, limits: Limits, stop: threading.Event) -> CommandResult:
        options = [
            *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
            *("--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", HOSTNAME),
            *("--ro-bind", self._root, "/", "--proc", "/proc", "--dev", "/dev"),
            *("--perms", "1777", "--size", limits.file_bytes, "--tmpfs", "/tmp"),
            *("--perms", "1777", "--size", 64 * MIB, "--tmpfs", "/dev/shm"),
            *("--ro-bind", self._folder / "passwd", "/etc/passwd"),
            *("--ro-bind", self._opt, PROGRAMS),
            *("--bind", self._folder / "home", HOME, "--chdir", HOME),
        ]
        for entry in sorted((self._folder / "data").iterdir()):
            options += ["--ro-bind", entry, f"{HOME}/{entry.name}"]
        if self._equipment.hosts:
            options += ["--ro-bind", self._stage / "way", _WAY_OUT]
            opening = shlex.join(self._equipment.gateway("inside", _WAY_OUT))
            command = f"{opening} && exec bash -c {shlex.quote(command)}"
        options += ["--remount-ro", "/dev"]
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
            options += ["chroot", f"--userspec={self._user}:{NOBODY}", "--groups=", "--skip-chdir", "/"]
        else:
            options += ["--unshare-user", "--disable-userns", "--uid", self._user, "--gid", NOBODY, "--"]
        home = self._folder / "home"
        # The supervisor ends an agent that has too many processes. The kernel holds it back until then.
        # One that is past its scratch already may only delete, or each new command could add some more.
        full = scratch.overfilled(home, limits)
        hard = replace(limits, processes=2 * limits.processes, file_bytes=0 if full else limits.file_bytes)
        return supervise(
            [str(self._root / "usr/local/bin/bwrap"), *map(str, options), *bounded(command, hard)],
            {"PATH": "/usr/local/bin"}
            | self._equipment.environment,  # On a command line, anyone could read it.
            stdin,
            limits,
            stop,
            home,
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


@contextmanager
def _own_user() -> Iterator[int]:
    """The kernel counts processes by user, so trials that shared one could use up each other's."""
    with _choosing:
        _users.add(user := next(number for number in count(NOBODY, -1) if number not in _users))
    try:
        yield user
    finally:
        _users.remove(user)


def _furnished(folder: Path, programs: Sequence[Path]) -> Path:
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    for program in programs:
        (_copy_tree if program.is_dir() else link_or_copy)(program.resolve(), folder / program.name)
    return folder


def _copy_tree(
    source: Path, target: Path, ignore: Callable[[str, list[str]], list[str]] | None = None
) -> None:
    try:
        paths.copy_tree(source, target, ignore=ignore, copy=link_or_copy)
    except OSError as error:
        advice = f" Free some room in {tempfile.gettempdir()}, or set TMPDIR to another folder."
        raise BadInput(f"{error}.{advice if os.strerror(errno.ENOSPC) in str(error) else ''}") from error
    for folder, _, _ in target.walk():
        folder.chmod(0o755)


def _links(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(folder, name).is_symlink()]
