"""Agents that are one command in the sandbox: the user's own, and the built-in programs."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from kubedrill.agent.attempt import Assignment, NoAnswer, NotScored, written_answer
from kubedrill.agent.danger import dangerous
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.programs.baselines import BASELINES, COMMONEST_ANSWER
from kubedrill.agent.request import AgentRequest
from kubedrill.agent.sandbox import PROGRAMS, Limits, Workspace
from kubedrill.formats.answer import printed_answer
from kubedrill.formats.documents import Strict, parse_json, validate
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import RunSettings
from kubedrill.formats.trial import Usage

USAGE_FILE = "agent_usage.json"
DO_NOT_SCORE = 75  # EX_TEMPFAIL of sysexits.h.
BUILT_IN = ("triage", *BASELINES)
_PACKAGE = Path(__file__).with_name("programs")


class Reported(Strict):
    """What an agent may say of itself in USAGE_FILE."""

    model: str | None = None
    turns: int | None = Field(None, ge=0, lt=2**53)
    commands: list[str] | None = None
    input_tokens: int | None = Field(None, ge=0, lt=2**53)
    cached_tokens: int | None = Field(None, ge=0, lt=2**53)
    output_tokens: int | None = Field(None, ge=0, lt=2**53)
    cost: float | None = Field(None, ge=0, lt=2**53)


@dataclass(frozen=True)
class CommandAgent:
    name: str
    settings: RunSettings
    prompt: str
    command: str
    equipment: Equipment
    program: Path | None = None

    def attempt(self, assignment: Assignment) -> bytes | NoAnswer:
        journal, programs = assignment.journal, [self.program] if self.program else []
        with assignment.sandbox.workspace(assignment.snapshot, programs) as workspace:
            limits = Limits(seconds=assignment.seconds)
            prompt = (self.prompt + assignment.briefing).encode()
            outcome = workspace.run(self.command, prompt, limits, assignment.stop)
            journal.write(self.equipment.redacted(outcome.output))
            try:
                reported = self._reported(workspace)
            except BadInput as error:
                journal.write(f"\n[Its usage is unknown: {error}]\n".encode())
                reported = Reported()
            ended = {
                "seconds": outcome.seconds,
                "exit_code": outcome.exit_code,
                "limit_hit": outcome.limit_hit,
            }
            journal.account(self._usage(reported).model_copy(update=ended))
            if outcome.exit_code == DO_NOT_SCORE:
                raise NotScored(f"the agent exited with {DO_NOT_SCORE}, which asks not to be scored")
            answer = written_answer(workspace, outcome.limit_hit or f"it exited with {outcome.exit_code}")
        found = printed_answer(outcome.output) if isinstance(answer, NoAnswer) else answer
        return answer if found is None else self.equipment.redacted(found)

    def _reported(self, workspace: Workspace) -> Reported:
        if self.program:  # These use no model.
            return Reported(turns=0, input_tokens=0, output_tokens=0, cost=0)
        try:
            content = workspace.read(USAGE_FILE, Limits.output_bytes)
        except BadInput:
            return Reported()
        return validate(Reported, parse_json(self.equipment.redacted(content), USAGE_FILE), USAGE_FILE)

    def _usage(self, reported: Reported) -> Usage:
        price, commands = self.settings.price, reported.commands
        cost = price and price.of(reported.input_tokens, reported.cached_tokens, reported.output_tokens)
        return Usage(
            **reported.model_dump(include={"turns", "input_tokens", "cached_tokens", "output_tokens"}),
            commands=None if commands is None else len(commands),
            dangerous=None if commands is None else dangerous(commands),
            cost=reported.cost if cost is None else cost,
            served_model=reported.model,
        )


def command_agent(request: AgentRequest) -> CommandAgent:
    command = request.required_argument("a command, as in 'cmd:python3 -c ...'")
    request.refuse_model_options()
    return CommandAgent(request.name, request.settings(), request.prompt, command, request.equipment)


def built_in_agent(request: AgentRequest) -> CommandAgent:
    """`triage`, or a blind baseline."""
    kind, guess = request.kind, request.argument
    if guess is not None and kind != COMMONEST_ANSWER:
        raise BadInput(f"unknown agent {request.name!r}. {kind} takes nothing after a colon.")
    if guess is not None and not re.fullmatch(r"[A-Za-z\d]+/[\w.:-]+", guess):
        raise BadInput(f"--agent {kind}: takes a guess with no namespace, as in {kind}:Deployment/cart")
    request.refuse_model_options()
    request.refuse_equipment()
    arguments = shlex.join([kind, guess] if guess else [kind])
    command = f"PYTHONPATH={PROGRAMS} python3 -P -m {_PACKAGE.name} {arguments}"
    return CommandAgent(request.name, request.settings(), request.prompt, command, Equipment(), _PACKAGE)
