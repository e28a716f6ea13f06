"""Our errands in a trial's pod. This file is sent there as text, so it imports only the standard library."""

import os
import socket
import sys
import tarfile
import time
from pathlib import Path


def unpack() -> None:
    with tarfile.open(fileobj=sys.stdin.buffer, mode="r|") as tar:
        tar.extractall("/data", filter="fully_trusted")  # It is ours, and HOME must keep its sticky bit.
    Path("/data/loaded").write_text(str(os.getpid()))


def pack(path: str) -> None:
    """Prints nothing where there is no such file."""
    if os.path.lexists(path):
        with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
            if os.access(path, os.R_OK):
                tar.add(path, recursive=False)


def reach(address: str, port: str) -> None:
    """Prints if connections still succeed after the seconds that a policy may take to cover a new pod."""
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline:
        with socket.socket() as attempt:
            attempt.settimeout(1)
            if attempt.connect_ex((address, int(port))):
                return
        time.sleep(0.2)
    print("reached")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
