"""Pinned conda-forge packages and wheels, installed into the user's cache. `make lock` writes the pins."""

import asyncio
import hashlib
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput, KubedrillError

if TYPE_CHECKING:
    from rattler import RepoDataRecord

LOCKS = Path(__file__).with_name("locks")
WHEELS = "wheels"
PYTHON = "3.13"
# conda's names for the platforms that images run on, by Docker's, and for those that kubedrill runs on.
IMAGE_SUBDIRS = {"amd64": "linux-64", "arm64": "linux-aarch64"}
_HOST_SUBDIRS = {
    "Linux x86_64": "linux-64",
    "Linux aarch64": "linux-aarch64",
    "Darwin arm64": "osx-arm64",
    "Darwin x86_64": "osx-64",
}
# Conda packages have their path built in. They lie here in images and the sandbox, and here in the
# embedded cluster. Most, such as kubectl, run from anywhere; crun does not.
PREFIX = "/usr/local"
TOOLS_PREFIX = "/run/tools"

type Progress = Callable[[str], None]


def system() -> str:
    return f"{platform.system()} {platform.machine()}"


def host_subdir() -> str:
    if system() not in _HOST_SUBDIRS:
        raise BadInput(f"the pinned tools are for {', '.join(_HOST_SUBDIRS)}, and this is {system()}")
    return _HOST_SUBDIRS[system()]


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """A folder of the cache, which `build` fills once. `name` must change whenever the content would."""
    target = paths.cache() / name
    if not target.exists():
        paths.require_writable(target.parent)
        with FileLock(f"{target}.lock"), paths.staging(target.parent) as staged:
            if not target.exists():
                build(staged)
                paths.publish(staged, target)
    return target


def fingerprint(*parts: Path | str) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.read_bytes() if isinstance(part, Path) else part.encode())
    return digest.hexdigest()[:12]


def lock_file(environment: str, subdir: str) -> Path:
    return LOCKS / subdir / f"{environment}.lock"


def host_tools(environment: str, progress: Progress) -> Path:
    subdir = host_subdir()
    name = f"tools/{environment}-{fingerprint(lock_file(environment, subdir), TOOLS_PREFIX)}"
    return cached(name, lambda folder: install(environment, subdir, folder, TOOLS_PREFIX, progress))


def wheel_options(architecture: str) -> list[str]:
    """Only finished wheels, since building one would run code for the wrong machine."""
    machine = {"amd64": "x86_64", "arm64": "aarch64"}[architecture]
    target = [f"--python-version={PYTHON}", f"--python-platform={machine}-manylinux_2_28"]
    return ["--quiet", f"--python={sys.executable}", "--only-binary=:all:", *target]


def install_wheels(name: str, architecture: str, folder: Path, progress: Progress) -> None:
    import uv

    progress(f"Fetching {name} from the Python package index")
    done = subprocess.run(
        [
            *(uv.find_uv_bin(), "pip", "install", *wheel_options(architecture), "--target", str(folder)),
            *("--no-deps", "--require-hashes", "--requirements", str(lock_file(name, WHEELS))),
        ],
        cwd=folder.parent,  # Away from the settings of whatever project the user is in.
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise KubedrillError(
            f"could not fetch {name}: {done.stderr.strip()}\n"
            "Check the network, or name a mirror of the index in UV_DEFAULT_INDEX."
        )


def install(environment: str, subdir: str, folder: Path, prefix: str, progress: Progress) -> None:
    """Installs into `folder` what will be run from `prefix`."""
    import rattler
    from rattler.exceptions import InstallerError

    progress(f"Fetching {environment} from conda-forge")
    records = [_record(line) for line in lock_file(environment, subdir).read_text().splitlines()]
    try:
        asyncio.run(
            rattler.install(
                records,
                folder,
                cache_dir=paths.cache() / "packages",
                platform=rattler.Subdir(subdir),
                alternative_target_prefix=prefix,
                execute_link_scripts=False,
                show_progress=False,
            )
        )
    except InstallerError as error:
        raise KubedrillError(
            f"could not fetch {environment} from conda-forge: {error}\n"
            "Check the network, or name a mirror of the channel in KUBEDRILL_CONDA_CHANNEL."
        ) from error


def _record(line: str) -> "RepoDataRecord":
    from rattler import BuildString, Channel, PackageRecord, RepoDataRecord
    from rattler.exceptions import InvalidChannelError

    location, sha256, noarch = line.split()
    subdir, file_name = location.split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = PackageRecord(
        name, version, BuildString(build), 0, subdir, noarch="python" if noarch == "python" else None
    )
    package.sha256 = bytes.fromhex(sha256)
    try:
        channel = Channel(os.environ.get("KUBEDRILL_CONDA_CHANNEL", "conda-forge")).base_url
    except InvalidChannelError as error:
        raise BadInput(f"KUBEDRILL_CONDA_CHANNEL is not a channel's name or URL: {error}") from error
    return RepoDataRecord(package, file_name, f"{channel.rstrip('/')}/{location}", channel)
