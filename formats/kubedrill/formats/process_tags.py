"""Tags what a process creates with its host and PID, so that what a killed one left can be found."""

import hashlib
import os
import socket
from contextlib import suppress
from pathlib import Path


def own_tag() -> str:
    """It can be part of a file's name, and a label's value."""
    return f"{_machine()}-{os.getpid()}"


def has_died(text: str) -> bool:
    """Whether the text begins with the tag of a process of this machine that is no more."""
    machine, pid, *_ = *text.split("-"), ""
    if machine == _machine() and pid.isdecimal():
        with suppress(PermissionError, OverflowError):
            try:
                os.kill(int(pid), 0)
            except ProcessLookupError:
                return True
    return False


def _machine() -> str:
    """Containers that share a folder number their processes each by itself."""
    numbering = Path("/proc/self/ns/pid").resolve().name
    return hashlib.sha256(f"{socket.gethostname()} {numbering}".encode()).hexdigest()[:8]
