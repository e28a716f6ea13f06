"""The pods with which a cluster is probed. What one finds wrong is its termination message."""

import socket
import sys
import time
from pathlib import Path

# The policies of manifests/probes.yaml leave the first port open, and close each other one at one end.
OPEN = 8080
CLOSED = {8081: "an ingress", 8082: "an egress"}
# How long a network is given to take up a new pod, and then a new policy.
CONNECT_SECONDS = 30
POLICY_SECONDS = 5


def serve() -> None:
    _listening = [socket.create_server(("", port), backlog=512) for port in (OPEN, *CLOSED)]
    time.sleep(600)


def call(address: str) -> None:
    if not becomes(address, OPEN, reachable=True, within=CONNECT_SECONDS):
        end("one pod cannot connect to another", 1)
    for port, direction in CLOSED.items():
        if not becomes(address, port, reachable=False, within=POLICY_SECONDS):
            end(f"{direction} NetworkPolicy did not stop a connection", 0)


def write() -> None:
    try:
        Path("/data/probe").write_text("written")
    except OSError as error:
        end(str(error.strerror), 1)


def becomes(address: str, port: int, *, reachable: bool, within: float) -> bool:
    deadline = time.monotonic() + within
    while time.monotonic() < deadline:
        with socket.socket() as attempt:
            attempt.settimeout(0.5)
            if (attempt.connect_ex((address, port)) == 0) == reachable:
                return True
        time.sleep(0.1)
    return False


def end(finding: str, code: int) -> None:
    Path("/dev/termination-log").write_text(finding)
    sys.exit(code)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["call", address]:
            call(address)
        case ["write"]:
            write()
        case _:
            serve()
