"""A runbook as a responder: its steps go to a shell in the sandbox, and their effects are watched."""

import json
import re
import socket
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import TextIO

from kubedrill.agent.attempt import NoAnswer, NotScored
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.live import TOOLS
from kubedrill.agent.sandbox import PROGRAMS, CommandResult, Limits
from kubedrill.cluster.health import RECOVERED_SECONDS
from kubedrill.cluster.waiting import ticks
from kubedrill.drills import inventory
from kubedrill.drills.damage import damage
from kubedrill.drills.grading import reset_backoffs
from kubedrill.drills.responder import Response
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.drills.session import Session
from kubedrill.evaluation.journal import FolderJournal
from kubedrill.formats import limits
from kubedrill.formats.drill import RunbookStep
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import RunSettings
from kubedrill.formats.runbook import Block, Runbook
from kubedrill.formats.trial import Usage

_SELECTS = re.compile(r"\s(-l|--selector)")
_LONGEST_REPLY = 1 << 20
DEFAULT_STEP_SECONDS = 90
_TO_SHOW_HARM = 8  # A request is given up after as long.


@dataclass(frozen=True)
class RunbookResponder:
    runbook: Runbook
    sandbox: ResponderSandbox
    step_seconds: int

    repeatable = True

    @property
    def settings(self) -> RunSettings:
        name, sha256 = f"runbook:{self.runbook.name}", self.runbook.sha256
        return RunSettings(agent=name, prompt_sha256=sha256, time_limit=self.step_seconds)

    def respond(self, session: Session, journal: FolderJournal) -> Response:
        began, finished = time.monotonic(), threading.Event()
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            self.sandbox.opened(session, Equipment(), port := listener.getsockname()[1]) as sandbox,
            sandbox.workspace(session.home) as workspace,
            ThreadPoolExecutor(1) as pool,
        ):
            bounds = Limits(seconds=len(self.runbook.blocks) * 2 * limits.STEP_SECONDS)
            command = f"exec python3 {PROGRAMS}/{TOOLS}/stepper.py {port}"
            running = pool.submit(workspace.run, command, b"", bounds, finished)
            try:
                with (
                    _accepted(listener, running, session) as connection,
                    connection.makefile("rw") as channel,
                ):
                    threading.Thread(target=_watch, args=[session, finished, connection], daemon=True).start()
                    response = _Rehearsal(self, session, channel, running).conduct(journal)
            finally:
                finished.set()
        ran = sum(not step.skipped for step in response.steps)
        journal.account(Usage(seconds=time.monotonic() - began, commands=ran, turns=0, cost=0))
        return response


class _Rehearsal:
    def __init__(
        self, responder: RunbookResponder, session: Session, channel: TextIO, running: Future[CommandResult]
    ) -> None:
        self._runbook, self._seconds = responder.runbook, responder.step_seconds
        self._session, self._channel, self._running = session, channel, running
        self._labels = session.alerts[0]["labels"]
        self._state, self._ended = session.before, False

    def conduct(self, journal: FolderJournal) -> Response:
        print(json.dumps(self._runbook.variables(self._labels)), file=self._channel, flush=True)
        steps, recovered_after = [], None
        for number, block in enumerate(self._runbook.blocks, 1):
            step = RunbookStep(number=number, line=block.line, title=block.title, script=block.script)
            if block.manual or self._ended:
                news: dict[str, object] = {
                    "skipped": "it is manual" if block.manual else "an earlier step ended the shell"
                }
            else:
                was_well = self._session.health.well_for(RECOVERED_SECONDS)
                news = self._take(block, was_well)
                # Until it is well, the credit goes to the last step that did anything.
                recovered_after = number if news.get("changed") and not was_well else recovered_after
            steps.append(step := step.model_copy(update=news))
            heading = f"## Step {number}, line {step.line}: {step.verdict}"
            journal.write(f"{heading}\n{step.script}\n--\n{step.output}\n".encode())
        return Response(NoAnswer("a runbook names no cause"), steps=steps, recovered_after=recovered_after)

    def _take(self, block: Block, was_well: bool) -> dict[str, object]:
        log, began, selectors = self._session.log, time.time(), len(self._session.log.unmatched)
        try:
            script = self._runbook.filled(block, self._labels)
        except BadInput as error:
            return {"failure": str(error)}
        output, seconds, failure = self._run(script, block.seconds or self._seconds)
        if (stale := log.unmatched[selectors:]) and _SELECTS.search(script):
            failure = f"the selector {stale[0]} matches nothing"
        news = {"script": script, "output": output, "seconds": round(seconds, 1), "failure": failure}
        return news | (self._effects(began, was_well) if log.actions(began) else {})

    def _run(self, script: str, seconds: int) -> tuple[str, float, str | None]:
        began = time.monotonic()
        with suppress(OSError, ValueError, KeyError):
            print(json.dumps({"script": script, "seconds": seconds}), file=self._channel, flush=True)
            reply = json.loads(self._channel.readline(_LONGEST_REPLY))
            self._ended = reply["last"]
            return reply["output"], reply["seconds"], reply["failure"]
        next(ticks(0, 0, self._session.testbed.stop))  # It raises if that is why.
        self._ended, limit = True, None
        with suppress(TimeoutError):
            limit = self._running.result(30).limit_hit
        return "", time.monotonic() - began, limit or "it ended the sandbox"

    def _effects(self, began: float, was_well: bool) -> dict[str, object]:
        """Waits for what the step did to show, as a person would before the next."""
        session, (kube, plan) = self._session, (self._session.testbed.kube, self._session.plan)
        before, self._state = self._state, inventory.take(kube, plan)
        if not (changed := inventory.changes(before, self._state, session.log.actions(began))):
            return {}
        reset_backoffs(kube, plan.namespace)
        ended = time.time()
        for _ in ticks(plan.deadlines.recovery + RECOVERED_SECONDS, 0.5, session.testbed.stop):
            if session.health.well_for(RECOVERED_SECONDS) and (
                not was_well or time.time() - ended > _TO_SHOW_HARM
            ):
                break
        known = damage(plan, session.before, before)
        harm = [one for one in damage(plan, session.before, self._state) if one not in known]
        if was_well and not session.health.well_since:
            harm.append(f"service failed again: {session.health.trouble}")
        return {"changed": changed, "harm": harm}


def _accepted(listener: socket.socket, running: Future[CommandResult], session: Session) -> socket.socket:
    listener.settimeout(0.2)
    for _ in ticks(120, 0, session.testbed.stop):
        with suppress(TimeoutError):
            return listener.accept()[0]
        if running.done():
            raise NotScored(
                f"the runbook's shell failed: {running.result().output.decode(errors='replace')[-500:]}"
            )
    raise NotScored("the runbook's shell did not start")


def _watch(session: Session, finished: threading.Event, connection: socket.socket) -> None:
    """Ends the wait for a step when the work is stopped."""
    while not finished.wait(0.2):
        if session.testbed.stop.is_set():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
