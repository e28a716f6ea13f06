"""Keeps commands with different settings out of one run, also before it has a finished trial."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kubedrill.formats import paths
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import RunSettings

_CLAIM_FILE = "claimed-settings.json"


@contextmanager
def claimed(run: Path, settings: RunSettings) -> Iterator[None]:
    """Within this block, only commands with the same settings can work on the run.

    The claim lies in a staged folder, so the next command removes that of one that was killed.
    """
    with ExitStack() as release:
        with run_lock(run):
            own = release.enter_context(paths.staging(run))
            for file, theirs in claims_on(run).items():
                if changed := differences(theirs, settings, "there", "here"):
                    raise BadInput(
                        f"another command is working on {run} with other settings. Use another --out. "
                        f"If none is, remove {file.parent}.{changed}"
                    )
            (own / _CLAIM_FILE).write_text(settings.model_dump_json(), encoding="utf-8")
        yield


def claims_on(run: Path) -> dict[Path, RunSettings]:
    """Call it with the run's lock."""
    found = {}
    for file in run.glob(f".*/{_CLAIM_FILE}"):
        with suppress(FileNotFoundError):  # Its command has just ended.
            found[file] = RunSettings.model_validate_json(file.read_bytes())
    return found


@contextmanager
def run_lock(run: Path) -> Iterator[None]:
    """For reading what a run is and then changing that. It is on the folder, so as to leave no file there."""
    paths.require_writable(run)
    descriptor = os.open(run, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def differences(old: RunSettings, new: RunSettings, then: str = "then", now: str = "now") -> str:
    """A line for each setting that differs, each after a line break."""
    first, second = (one.model_dump(exclude={"name"}) for one in (old, new))
    return "".join(
        f"\n  {name}: {first[name]} {then}, {second[name]} {now}"
        for name in second
        if first[name] != second[name]
    )
