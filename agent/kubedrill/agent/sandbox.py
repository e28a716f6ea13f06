"""What every sandbox offers: a read-only snapshot, a scratch folder and tools, and nothing of the host."""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from kubedrill.formats.errors import BadInput

HOME = "/home/user"
PROGRAMS = "/opt"
MIB = 1 << 20
NOBODY = 65534
HOSTNAME = "workstation"
ENVIRONMENT = {
    "HOME": HOME,
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",  # Each of its threads reserves memory that would count against the limit.
}


@dataclass(frozen=True)
class Limits:
    seconds: float = 600
    memory_bytes: int = 2048 * MIB
    output_bytes: int = MIB
    file_bytes: int = 512 * MIB
    processes: int = 512
    scratch_bytes: int = 2048 * MIB
    scratch_entries: int = 100_000


@dataclass(frozen=True)
class CommandResult:
    exit_code: int
    output: bytes
    seconds: float
    limit_hit: str | None


class Workspace(Protocol):
    def run(self, command: str, stdin: bytes, limits: Limits, stop: threading.Event) -> CommandResult:
        """Runs a shell command in HOME. No process of it outlives the call; its files in HOME do."""

    def read(self, name: str, limit: int) -> bytes:
        """A plain file in HOME. Raises BadInput where it is missing, too large or anything else."""


class Sandbox(Protocol):
    name: str

    def workspace(self, snapshot: Path, programs: Sequence[Path] = ()) -> AbstractContextManager[Workspace]:
        """A fresh HOME that shows the snapshot's files, with `programs` in PROGRAMS."""


def missing(name: str) -> BadInput:
    return BadInput(f"the agent wrote no {name}")


def not_plain(name: str) -> BadInput:
    return BadInput(f"{name} is not a plain, readable file")


def too_large(name: str, limit: int) -> BadInput:
    return BadInput(f"{name} is larger than {limit / MIB:g} MiB")
