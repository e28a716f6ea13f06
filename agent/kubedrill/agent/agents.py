"""The agents that `--agent` can name, and one attempt of an agent at a snapshot."""

import threading
from dataclasses import dataclass
from pathlib import Path

from kubedrill.agent.sandbox import PROGRAMS, Limits, Outcome, Sandbox
from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.documents import suggestion
from kubedrill.formats.errors import BadInput

_HERE = Path(__file__).parent
_BUILT_IN = {"triage": _HERE / "programs/triage.py"}


@dataclass(frozen=True)
class Agent:
    name: str
    command: str
    program: Path | None = None


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    answer: bytes | None
    problem: str | None = None


def find_agent(name: str) -> Agent:
    kind, colon, command = name.partition(":")
    kind = kind.strip().lower()
    if kind == "cmd":
        if not command.strip():
            raise BadInput("a cmd: agent needs a command, as in --agent 'cmd:python3 -c ...'")
        return Agent(f"cmd:{command.strip()}", command.strip())
    if kind in _BUILT_IN and not colon:
        return Agent(kind, f"python3 {PROGRAMS}/{_BUILT_IN[kind].name}", _BUILT_IN[kind])
    raise BadInput(f"unknown agent {name!r}.{suggestion(kind, _BUILT_IN)} An agent is triage or cmd:COMMAND.")


def attempt(agent: Agent, snapshot: Path, sandbox: Sandbox, limits: Limits, stop: threading.Event) -> Attempt:
    with sandbox.workspace(snapshot, [agent.program] if agent.program else []) as workspace:
        outcome = workspace.run(agent.command, (_HERE / "task.md").read_bytes(), limits, stop)
        try:
            return Attempt(outcome, workspace.read(ANSWER_FILE, limits.output_bytes))
        except BadInput as error:
            return Attempt(outcome, None, str(error))
