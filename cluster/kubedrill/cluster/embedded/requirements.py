"""What the embedded cluster needs of the machine."""

import os
import shutil
import subprocess

from kubedrill.cluster.embedded import cgroups, rootless
from kubedrill.cluster.embedded.layout import search_path
from kubedrill.cluster.provider import Prerequisite
from kubedrill.cluster.tools import system
from kubedrill.formats.paths import cache

SYSTEM = "Linux x86_64"
_PACKAGES = {
    "containerd": ["containerd", "containerd-shim-runc-v2"],
    "nftables": ["nft"],
    "iproute2": ["ip"],
    "util-linux": ["unshare", "nsenter", "setpriv"],
    "mount": ["mount"],
}
_CONTROLLERS = ("cpu", "memory", "pids")
_HIGHEST_USER = 65534  # Of those that pods run as.
_OR_ELSE = "or run it with sudo, or start Docker"


def checks() -> list[Prerequisite]:
    if system() != SYSTEM:
        return [Prerequisite("system", False, f"this is {system()}", f"use {SYSTEM}, or --cluster kind")]
    found = [
        Prerequisite("system", True, SYSTEM),
        _root(),
        *(_package(name, programs) for name, programs in _PACKAGES.items()),
        *([_package("runc", ["runc"])] if cgroups.is_unified() else []),
    ]
    return (
        [*found, _namespaces(), cgroups_check(), _disk()] if all(check.passed for check in found) else found
    )


def _root() -> Prerequisite:
    if not rootless.is_rootless():
        return Prerequisite("root", True, "running as root")
    if missing := [one for one in ("unshare", "newuidmap") if not shutil.which(one, path=search_path())]:
        finding = f"running as another user than root, and {' and '.join(missing)} not found"
        return Prerequisite("root", False, finding, f"install util-linux and uidmap, {_OR_ELSE}")
    if refusal := _refusal(*rootless.as_root(), "setpriv", f"--reuid={_HIGHEST_USER}", "true"):
        remedy = (
            f"allow user namespaces and give this user 65,536 IDs in /etc/subuid and /etc/subgid, {_OR_ELSE}"
        )
        return Prerequisite("root", False, f"no user namespace can be used: {refusal}", remedy)
    return Prerequisite("root", True, "in a user namespace")


def _package(name: str, programs: list[str]) -> Prerequisite:
    places = {program: shutil.which(program, path=search_path()) for program in programs}
    missing = [program for program, place in places.items() if not place]
    finding = f"{', '.join(missing)} not found" if missing else str(places[programs[0]])
    return Prerequisite(name, not missing, finding, f"install the system package: apt-get install {name}")


def _namespaces() -> Prerequisite:
    private = ("unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc")
    refusal = _refusal(*rootless.as_root(), *private, "nft", "add table ip probe")
    finding = refusal or "can be made, with nftables in them"
    remedy = "run it with sudo" if rootless.is_rootless() else "in a container, run it privileged"
    return Prerequisite("namespaces", not refusal, finding, remedy)


def _refusal(*command: str) -> str | None:
    trial = subprocess.run(command, env={"PATH": search_path()}, capture_output=True, text=True)
    return (trial.stderr.strip() or f"{command[0]} failed") if trial.returncode else None


def cgroups_check() -> Prerequisite:
    parents, unified = cgroups.parents(), cgroups.is_unified()
    if closed := [parent for parent in parents if not os.access(parent, os.W_OK)]:
        if not rootless.is_rootless():
            remedy = "mount /sys/fs/cgroup writable"
        elif unified:
            remedy = f"start the command with `systemd-run --user --scope`, {_OR_ELSE}"
        else:
            remedy = "under cgroup v1 only root has cgroups of its own, so run it with sudo, or start Docker"
        return Prerequisite("cgroups", False, f"cannot write to {closed[0]}", remedy)
    if unified:
        given = (parents[0] / "cgroup.controllers").read_text().split()
        if lacking := [name for name in _CONTROLLERS if name not in given]:
            remedy = (
                f"set Delegate={' '.join(_CONTROLLERS)} for systemd's user@.service, {_OR_ELSE}"
                if rootless.is_rootless()
                else "enable them on the kernel's command line, or start Docker"
            )
            return Prerequisite(
                "cgroups", False, f"{parents[0]} has no {' or '.join(lacking)} controller", remedy
            )
    return Prerequisite("cgroups", True, f"version {2 if unified else 1}")


def _disk() -> Prerequisite:
    """Containers' root file systems are overlays, and one overlay cannot be written onto another."""
    folder = next(path for path in (cache(), *cache().parents) if path.exists())
    kind = subprocess.run(
        ["stat", "-fc", "%T", folder], env={"PATH": search_path()}, capture_output=True, text=True
    ).stdout.strip()
    remedy = "set KUBEDRILL_CACHE to a folder on a local disk"
    return Prerequisite("cache", kind not in ("overlayfs", "nfs"), f"{cache()} is on {kind}", remedy)
