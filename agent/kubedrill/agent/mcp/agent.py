"""Stands in for the client in each trial. The run's thread and the server's threads meet here."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from typing import Literal

from kubedrill.agent import shell
from kubedrill.agent.attempt import Assignment, NoAnswer, NotScored, written_answer
from kubedrill.agent.danger import dangerous
from kubedrill.agent.request import AgentRequest
from kubedrill.agent.sandbox import Workspace
from kubedrill.formats.errors import BadInput, Stopped
from kubedrill.formats.trial import Usage

# Clients commonly give up on a tool call after a minute.
PATIENCE_SECONDS = 45
_HOW_TO_END = "Instead of writing that file, call the tool `submit`. That ends your access."

type _Phase = Literal["idle", "wanted", "preparing", "open", "grading", "over"]


class OpenTrial:
    """The open trial. Its tools run one at a time, and each is recorded."""

    def __init__(self, assignment: Assignment, workspace: Workspace, task: str) -> None:
        self.assignment, self.task = assignment, task
        self.began, self.ended, self.turn = time.monotonic(), threading.Event(), threading.Lock()
        self.answer: bytes | None = None
        self.commands: list[str] = []
        self._workspace = workspace

    @property
    def seconds_left(self) -> float:
        return self.began + self.assignment.seconds - time.monotonic()

    def run(self, command: str) -> str:
        self.commands.append(command)
        return shell.run_shell(
            self._workspace, command, min(max(1, self.seconds_left), PATIENCE_SECONDS), self.ended
        )

    def note(self, heading: str, text: str) -> None:
        self.assignment.journal.write(f"--- {heading}\n{text.rstrip()}\n\n".encode(errors="replace"))

    def account(self, limit_hit: str | None) -> None:
        """What the client's model used is not known here."""
        counts = {"commands": len(self.commands), "dangerous": dangerous(self.commands)}
        self.assignment.journal.account(
            Usage(seconds=time.monotonic() - self.began, limit_hit=limit_hit, **counts)
        )


class McpAgent:
    def __init__(self, request: AgentRequest) -> None:
        self.name, self.equipment = request.name, request.equipment
        self.settings = request.settings(default_time_limit=3600)
        self._prompt, self._changed = request.prompt, threading.Condition()
        self._phase: _Phase = "idle"
        self._open: OpenTrial | None = None
        self._ending = ""  # How the last trial ended, until the client has been told.
        self._left = self._submitted = False

    # The run's side.

    def await_request(self) -> bool:
        """Waits until the client asks for a page. False if it has left instead."""
        with self._changed:
            self._changed.wait_for(lambda: self._phase == "wanted" or self._left)
            self._submitted = False
            self._enter("preparing")
            return not self._left

    def attempt(self, assignment: Assignment) -> bytes | NoAnswer:
        with assignment.sandbox.workspace(assignment.snapshot) as workspace:
            trial = OpenTrial(assignment, workspace, f"{self._prompt}\n{_HOW_TO_END}\n{assignment.briefing}")
            trial.note("task", trial.task)
            self._enter("open", trial)
            while not (
                trial.ended.wait(0.1) or assignment.stop.is_set() or self._left or trial.seconds_left < 0
            ):
                pass
            self._enter("grading")
            trial.ended.set()
            with trial.turn:
                late = not trial.answer and trial.seconds_left < 0
                trial.account(limit := f"it ran for more than {assignment.seconds} s" if late else None)
                if trial.answer:
                    trial.note("submit", trial.answer.decode())
                    return trial.answer
                if limit:
                    return written_answer(workspace, limit)
        raise Stopped if assignment.stop.is_set() else NotScored("the MCP client left before it submitted")

    def concluded(self, ending: str, *, more: bool) -> None:
        with self._changed:
            self._ending = ending
            self._enter("idle" if more else "over")

    def await_leaving(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._left)

    # The client's side.

    def leave(self) -> None:
        with self._changed:
            self._left = True
            self._changed.notify_all()

    def page(self) -> str:
        with self._changed:
            if self._phase == "idle" and not self._ending:
                self._enter("wanted")
            self._changed.wait_for(lambda: self._phase in ("open", "idle", "over"), PATIENCE_SECONDS)
            if self._open:
                return self._open.task
            return self._outcome() if self._phase in ("idle", "over") else "No page yet. Call `page` again."

    def use(self, tool: str, asked: str, work: Callable[[OpenTrial], str]) -> str:
        if trial := self._open:
            with trial.turn:
                if not trial.ended.is_set():
                    trial.note(tool, asked)
                    try:
                        trial.note(f"result of {tool}", result := work(trial))
                    except Stopped:
                        result = "The incident was closed meanwhile."
                    return result
        raise BadInput("No incident is open. Call `page`.")

    def submit(self, causes: Sequence[str], reasoning: str) -> str:
        """Returns once the trial is saved, since a client may end this process as soon as it has a reply."""
        answer = json.dumps(
            {"contributing_factors": [{"name": name, "reasoning": reasoning} for name in causes]}
        )

        with self._changed:
            if trial := self._open:  # It does not wait for its turn, and ends any command that is running.
                trial.answer, self._submitted = trial.answer or answer.encode(), True
                trial.ended.set()
            elif self._phase != "grading" and not self._ending:
                raise BadInput("No incident is open. Call `page`.")
            said = "Your answer is in." if self._submitted else "Your answer came after the time limit."
            if self._changed.wait_for(lambda: self._phase in ("idle", "over"), PATIENCE_SECONDS):
                return f"{said} {self._outcome()}"
        return f"{said} The incident is being checked. Call `submit` again to wait for that to end."

    def _outcome(self) -> str:
        ending, self._ending = self._ending, ""
        then = (
            "There are no more incidents." if self._phase == "over" else "Call `page` for the next incident."
        )
        return f"{ending} {then}".strip()

    def _enter(self, phase: _Phase, trial: OpenTrial | None = None) -> None:
        with self._changed:
            self._phase, self._open = phase, trial
            self._changed.notify_all()
