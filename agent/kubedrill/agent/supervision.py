"""Runs a process tree within limits on its time, memory and output."""

import os
import select
import subprocess
import threading
import time
from contextlib import suppress

import psutil

from kubedrill.agent.sandbox import MIB, Limits, Outcome
from kubedrill.formats.errors import Stopped

_PERIOD = 0.2


def supervise(command: list[str], stdin: bytes, limits: Limits, stop: threading.Event) -> Outcome:
    """Killing `command` must end its whole tree. `stdin` must fit a pipe's buffer."""
    began = checked = time.monotonic()
    output, limit_hit = bytearray(), None
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, env={}, bufsize=0, start_new_session=True
    ) as process:
        assert process.stdin
        assert process.stdout
        try:
            # Opening /dev/stderr reopens the pipe, which the sandbox's user must be allowed to do.
            for stream in (process.stdin, process.stdout):
                os.fchmod(stream.fileno(), 0o666)
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(stdin)
            while not limit_hit:
                if stop.is_set():
                    raise Stopped
                if select.select([process.stdout], [], [], _PERIOD)[0]:
                    chunk = process.stdout.read(1 << 16)
                    output += chunk
                    if not chunk:
                        with suppress(subprocess.TimeoutExpired):
                            process.wait(_PERIOD)
                            break
                now = time.monotonic()
                if len(output) > limits.output_bytes:
                    limit_hit = f"it printed more than {limits.output_bytes / MIB:g} MiB"
                elif now - began > limits.seconds:
                    limit_hit = f"it ran for more than {limits.seconds:g} s"
                elif now - checked > _PERIOD:
                    checked = now
                    if _memory(process.pid) > limits.memory_bytes:
                        limit_hit = f"it used more than {limits.memory_bytes / MIB:g} MiB of memory"
        finally:
            process.kill()
            while process.stdout.read(1 << 16):  # The pipe closes as the last of the tree dies.
                pass
    return Outcome(
        process.returncode, bytes(output[: limits.output_bytes]), time.monotonic() - began, limit_hit
    )


def _memory(pid: int) -> int:
    total = 0
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total
