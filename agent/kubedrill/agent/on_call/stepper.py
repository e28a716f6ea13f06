"""Runs a runbook's steps in one shell. Each comes, and is answered, as a line of JSON on the loopback."""

import json
import os
import pty
import select
import signal
import socket
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_HERE = Path(__file__).parent
_MOST_SHOWN = 20_000
_MOST_SEARCHED = 2_000_000
_INTERRUPT = b"\x03"
_PATIENCE = 3


class Shell:
    def __init__(self, variables: dict[str, str]) -> None:
        self._folder = Path(tempfile.mkdtemp())
        self._script, self._notes, ended = (self._folder / name for name in ("step", "notes", "ended"))
        os.mkfifo(ended)
        self._ended = os.open(ended, os.O_RDWR)
        self._remarks = self._folder / "remarks"
        places = {"STEP_SCRIPT": self._script, "STEP_NOTES": self._notes, "STEP_ENDED": ended}
        places |= {"STEP_REMARKS": self._remarks, "STEP_INNER": self._folder / "inner"}
        environment = dict(os.environ) | variables | {name: str(path) for name, path in places.items()}
        environment |= {"PATH": f"{_HERE / 'unattended'}:{os.environ['PATH']}", "TERM": "dumb"}
        environment |= {"HOME": os.environ["HOME"], "STEP_NAMESPACE": os.environ["NAMESPACE"]}
        self._pid, self._terminal = pty.fork()
        if not self._pid:
            # Python ignores the first, and a job in a script's background the second. So would the steps.
            for number in (signal.SIGPIPE, signal.SIGINT):
                signal.signal(number, signal.SIG_DFL)
            arguments = ["bash", "--noediting", "--rcfile", str(_HERE / "steps.bashrc"), "-i"]
            os.execvpe("bash", arguments, environment)
        self.gone = False
        self._wait(30)

    def run(self, script: str, seconds: float) -> dict[str, object]:
        self._script.write_text(f"{script}\n")
        self._notes.write_text("")
        self._remarks.write_text("")
        began = time.monotonic()
        with tempfile.NamedTemporaryFile(dir=self._folder) as output:
            os.write(self._terminal, f". {self._script} </dev/null >>{output.name} 2>&1\n".encode())
            code = self._wait(seconds)
            if late := code is None and not self.gone:
                self._interrupt()
            printed, whole = (_shortened(Path(output.name), most) for most in (_MOST_SHOWN, _MOST_SEARCHED))
        failure = next(iter(self._notes.read_text(errors="replace").splitlines()), None)
        if late:
            failure = f"it ran for more than {seconds:g} s"
        elif code == 2 and "syntax error" in printed:
            failure = failure or "it is not valid shell"
        elif self.gone and code:
            failure = failure or f"it exited with {code}"
        remarks = list(dict.fromkeys(self._remarks.read_text(errors="replace").splitlines()))[:10]
        reply = {"output": printed, "whole": whole, "failure": failure, "remarks": remarks}
        return {**reply, "seconds": time.monotonic() - began, "last": self.gone}

    def _interrupt(self) -> None:
        """As a person would: Ctrl-C a few times, and then the terminal is given up."""
        for _ in range(_PATIENCE):
            os.write(self._terminal, _INTERRUPT)
            if self._wait(1) is not None or self.gone:
                while not self.gone and self._wait(0.2) is not None:  # Each Ctrl-C may bring a prompt.
                    pass
                return
        with suppress(OSError):
            os.killpg(os.tcgetpgrp(self._terminal), signal.SIGKILL)
        self.gone |= self._wait(1) is None

    def _wait(self, seconds: float) -> int | None:
        """The exit code at the next prompt, or the shell's own. None if neither has come."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            ready = select.select([self._ended, self._terminal], [], [], 0.1)[0]
            if self._ended in ready:
                return int(os.read(self._ended, 4096).split()[-1])
            with suppress(OSError):
                if ready:
                    os.read(self._terminal, 4096)
            pid, status = os.waitpid(self._pid, os.WNOHANG)
            if pid:
                self.gone = True
                return os.waitstatus_to_exitcode(status)
        return None


def _shortened(path: Path, most: int) -> str:
    size, half = path.stat().st_size, most // 2
    with path.open("rb") as stream:
        text = stream.read(half if size > most else most)
        if size > most:
            stream.seek(size - half)
            text += f"\n[{size - most} bytes left out]\n".encode() + stream.read(half)
    return text.decode(errors="replace")


def main(port: int) -> None:
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rw") as channel:
        shell = Shell(json.loads(channel.readline()))
        while line := channel.readline():
            print(json.dumps(shell.run(**json.loads(line))), file=channel, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
