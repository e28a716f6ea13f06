#!/usr/bin/env python3
"""kubectl for a runbook, where nobody is there to press Ctrl-C, to open a second terminal or to type."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_REAL = str(Path(__file__).parents[1] / "bin/kubectl")
_WATCHING_SECONDS = 5
_PROMPTS = ("sh", "bash", "ash", "zsh", "psql", "valkey-cli", "redis-cli", "python", "python3")
_WITH_VALUES = ("-n", "--namespace", "--context", "--kubeconfig", "--request-timeout")


def main(arguments: list[str]) -> int:
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    own, inner = _in_our_namespace(arguments[:cut]), arguments[cut + 1 :]
    pairs = zip(["", *own], own, strict=False)
    verb = next((word for last, word in pairs if word[:1] != "-" and last not in _WITH_VALUES), "")
    command, flags = [_REAL, *own, *arguments[cut:]], {word.removesuffix("=true") for word in own}
    terminal = flags & {"-it", "-ti", "-t", "--tty"}
    prompts = not inner or (Path(inner[0]).name in _PROMPTS and not _has_work(inner))
    if verb == "edit" or (verb in ("attach", "debug", "exec", "run") and terminal and prompts):
        with Path(os.environ["STEP_NOTES"]).open("a") as notes:
            print(f"`kubectl {verb}` is interactive here, and needs a person", file=notes)
        return 1
    following = {"-f", "--follow"} if verb == "logs" else {"-w", "--watch", "--watch-only"}
    if _in_foreground():
        if verb == "port-forward":
            return _forward(command)
        if verb in ("logs", "get", "events") and flags & following:
            with suppress(subprocess.TimeoutExpired):
                return subprocess.run(command, timeout=_WATCHING_SECONDS, check=False).returncode
            return 0
    return os.execv(_REAL, command)


def _in_our_namespace(words: list[str]) -> list[str]:
    """A namespace's name always has a drawn ending, which a runbook that spells it out cannot know."""
    ours = os.environ["STEP_NAMESPACE"]
    stem = ours.rpartition("-")[0]
    return [
        f"{word.removesuffix(stem)}{ours}"
        if word in (f"--namespace={stem}", f"-n={stem}") or (word == stem and last in ("-n", "--namespace"))
        else word
        for last, word in zip(["", *words], words, strict=False)
    ]


def _has_work(command: list[str]) -> bool:
    if Path(command[0]).name == "psql":
        return any(
            word in ("-l", "--list") or word.startswith(("--command", "--file")) for word in command
        ) or any(word[:1] == "-" and word[1:2] != "-" and word[-1] in "cf" for word in command)
    return len(command) > 1


def _in_foreground() -> bool:
    with Path("/dev/tty").open() as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()


def _forward(command: list[str]) -> int:
    """Returns once it listens, and leaves it running for the later steps."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        while process.poll() is None and b"Forwarding from" not in Path(log.name).read_bytes():
            time.sleep(0.05)
        sys.stdout.buffer.write(Path(log.name).read_bytes())
    return process.returncode or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
