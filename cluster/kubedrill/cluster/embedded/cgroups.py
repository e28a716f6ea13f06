"""The cgroups of one cluster: a group for its control plane and one for each node, under one parent."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from kubedrill.cluster.waiting import stretched

ROOT = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def is_unified() -> bool:
    return (ROOT / "cgroup.controllers").exists()


def parents() -> list[Path]:
    """Where a cluster's group goes, in each hierarchy.

    Under cgroup v1 that is below this process, whose limits thus hold. Version 2 forbids controllers
    below a group with processes in it. So there it is the highest group above this process that the user
    may write to: the root for root, and for others the one that systemd has delegated to them.
    """
    lines = [line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()]
    if not is_unified():
        return [ROOT / names.removeprefix("name=") / path.lstrip("/") for _, names, path in lines if names]
    own = next(Path(path.lstrip("/")) for _, names, path in lines if not names)
    above = (ROOT / group for group in reversed(own.parents))
    return [next((group for group in above if os.access(group, os.W_OK)), ROOT / own)]


def create(group: Path) -> None:
    group.mkdir()
    if is_unified():
        available = (group.parent / "cgroup.controllers").read_text().split()
        (group.parent / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in available))
    elif (group / "cpuset.cpus").exists():
        for name in ("cpuset.cpus", "cpuset.mems"):
            (group / name).write_text((group.parent / name).read_text())


def favour(group: Path, factor: int) -> None:
    """Gives the group so many times an ordinary group's share of CPU time, when there is too little."""
    for name, ordinary in (("cpu.shares", 1024), ("cpu.weight", 100)):
        if (group / name).exists():
            (group / name).write_text(str(factor * ordinary))


def joining(groups: list[Path]) -> list[str]:
    """The start of a command line, whose rest then runs in `groups`."""
    script = 'while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs" || exit; shift; done; shift; exec "$@"'
    return ["sh", "-c", script, "sh", *map(str, groups), "--"]


def remove(groups: list[Path]) -> None:
    """Ends every process in the groups, all of which the cluster started, and removes them."""
    deadline = time.monotonic() + stretched(60)
    while left := [group for group in groups if group.exists()]:
        if time.monotonic() > deadline:
            raise TimeoutError(f"processes in {left[0]} do not end")
        for folder in [folder for group in left for folder, _, _ in group.walk(top_down=False)]:
            with suppress(OSError):  # Busy until its processes have gone.
                for pid in (folder / "cgroup.procs").read_text().split():
                    if pid != "0":  # Version 2 lists a process of another PID namespace so.
                        os.kill(int(pid), signal.SIGKILL)
                folder.rmdir()
        time.sleep(0.05)
