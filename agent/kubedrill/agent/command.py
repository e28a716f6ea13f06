"""Agents that are one command in the sandbox: the user's own, and the built-in programs."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from kubedrill.agent.attempt import Assignment, NoAnswer, NotScored, written_answer
from kubedrill.agent.danger import dangerous
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.json_output.reading import read_output
from kubedrill.agent.programs.baselines import BASELINES, COMMONEST_ANSWER
from kubedrill.agent.reported import USAGE_FILE, Reported
from kubedrill.agent.request import AgentRequest
from kubedrill.agent.sandbox import MIB, PROGRAMS, Limits, Workspace
from kubedrill.agent.starting import require_started
from kubedrill.formats.answer import printed_answer
from kubedrill.formats.documents import parse_json, validate
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import RunSettings
from kubedrill.formats.trial import Usage

DO_NOT_SCORE = 75  # EX_TEMPFAIL of sysexits.h.
BUILT_IN = ("triage", *BASELINES)
_OUTPUT_BYTES = 16 * MIB  # Coding agents print all that their tools showed them.
_PACKAGE = Path(__file__).with_name("programs")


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
        task = self.prompt + assignment.briefing
        with assignment.sandbox.workspace(assignment.snapshot, programs) as workspace:
            limits = Limits(seconds=assignment.seconds, output_bytes=_OUTPUT_BYTES)
            outcome = workspace.run(self.command, task.encode(), limits, assignment.stop)
            outcome = replace(outcome, output=self.equipment.redacted(outcome.output))
            journal.write(outcome.output)
            printed = read_output(outcome.output)
            try:
                reported = self._reported(workspace) or printed.usage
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
            written = written_answer(workspace, outcome.limit_hit or f"it exited with {outcome.exit_code}")
        if not isinstance(written, NoAnswer):
            return self.equipment.redacted(written)
        if found := printed_answer(outcome.output, task) or printed_answer(printed.said.encode(), task):
            return found
        if printed.provider_failure:
            raise NotScored(f"the agent's model failed: {printed.provider_failure[:500]}")
        require_started(outcome)
        return written

    def _reported(self, workspace: Workspace) -> Reported | None:
        if self.program:  # These use no model.
            return Reported(turns=0, input_tokens=0, output_tokens=0, cost=0)
        try:
            content = workspace.read(USAGE_FILE, Limits.output_bytes)
        except BadInput:
            return None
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
