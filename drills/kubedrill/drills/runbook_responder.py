"""A runbook as a responder: its steps go to a shell in the sandbox, and their effects are watched."""

import json
import re
import socket
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TextIO

from kubedrill.agent.attempt import Journal, NoAnswer, NotScored
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.live import TOOLS
from kubedrill.agent.sandbox import PROGRAMS, CommandResult, Limits
from kubedrill.cluster import health
from kubedrill.cluster.health import RECOVERED_SECONDS
from kubedrill.cluster.waiting import ticks
from kubedrill.drills import inventory
from kubedrill.drills.alert_labels import labels_for
from kubedrill.drills.calls import INTO_PODS, RequestTarget
from kubedrill.drills.damage import damage
from kubedrill.drills.grading import reset_backoffs
from kubedrill.drills.responder import Response
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.drills.session import Session
from kubedrill.drills.step_evidence import label, shown
from kubedrill.formats import limits
from kubedrill.formats.documents import Json
from kubedrill.formats.drill import RunbookStep, RunbookUse
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import RunSettings
from kubedrill.formats.runbook import Block, Runbook, RunbookFolder
from kubedrill.formats.runbook.alerts import STANDARD
from kubedrill.formats.runbook.folder import fit, is_for_any, pick
from kubedrill.formats.trial import Usage

_SELECTS = re.compile(r"\s(-l|--selector)")
_NO_SERIES = re.compile(r'^no series$|"result":\s*\[\s*\]', re.MULTILINE)
_SHELL_ENDED = "an earlier step ended the shell"
_LONGEST_REPLY = 1 << 24
DEFAULT_STEP_SECONDS = 90
_STANDARD_ALERT_SECONDS = 25
_TO_SHOW_HARM = 8  # A request is given up after as long.


@dataclass(frozen=True)
class RunbookResponder:
    source: Runbook | RunbookFolder
    sandbox: ResponderSandbox
    step_seconds: int

    repeatable = True

    @property
    def settings(self) -> RunSettings:
        name, sha256 = f"runbook:{self.source.name}", self.source.sha256
        return RunSettings(agent=name, prompt_sha256=sha256, time_limit=self.step_seconds)

    def respond(self, session: Session, journal: Journal) -> Response:
        runbook, alert = self._picked(session)
        name = alert["labels"]["alertname"]
        if runbook and runbook.blocks:
            response = self._rehearse(runbook, alert, session, journal)
        else:
            response = Response(NoAnswer(f"no runbook with a step is for {name}"))
        use = RunbookUse(
            name=runbook.name if runbook else None,
            alert=name,
            not_taken=runbook.not_taken if runbook else [],
            evidence={
                root: next((step.number for step in response.steps if root in step.shows), None)
                for root in map(label, session.plan.roots)
            },
        )
        return replace(response, runbook=use)

    def _picked(self, session: Session) -> tuple[Runbook | None, Json]:
        """The team's runbook may be for an alert that does not page, and that takes longer to fire."""
        may_come = is_for_any(self.source, STANDARD)
        for _ in ticks(_STANDARD_ALERT_SECONDS if may_come else 0, 1, session.testbed.stop):
            firing = [one for one in session.incident.monitor.alerts() if one["state"] == "firing"]
            # One that is older than the fault is about something else.
            recent = [
                one for one in firing if health.seconds(one["activeAt"]) >= session.incident.window.fault
            ]
            runbook, alert = pick(self.source, [*session.alerts, *recent])
            if runbook and fit(runbook, alert):
                break
        return runbook, alert

    def _rehearse(self, runbook: Runbook, alert: Json, session: Session, journal: Journal) -> Response:
        labels = labels_for(alert, session.testbed.kube, session.plan.namespace)
        began, finished = time.monotonic(), threading.Event()
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            self.sandbox.opened(session, Equipment(), port := listener.getsockname()[1]) as sandbox,
            sandbox.workspace(session.home) as workspace,
            ThreadPoolExecutor(1) as pool,
        ):
            bounds = Limits(seconds=len(runbook.blocks) * 2 * limits.STEP_SECONDS)
            command = f"exec python3 {PROGRAMS}/{TOOLS}/stepper.py {port}"
            running = pool.submit(workspace.run, command, b"", bounds, finished)
            try:
                with (
                    _accepted(listener, running, session) as connection,
                    connection.makefile("rw") as channel,
                ):
                    threading.Thread(target=_watch, args=[session, finished, connection], daemon=True).start()
                    rehearsal = _Rehearsal(runbook, labels, self.step_seconds, session, channel, running)
                    response = rehearsal.conduct(journal)
            finally:
                finished.set()
        ran = sum(not step.skipped for step in response.steps)
        journal.account(Usage(seconds=time.monotonic() - began, commands=ran, turns=0, cost=0))
        return response


@dataclass
class _Rehearsal:
    _runbook: Runbook
    _labels: dict[str, str]
    _seconds: int
    _session: Session
    _channel: TextIO
    _running: Future[CommandResult]

    def __post_init__(self) -> None:
        self._state = self._session.before
        self._why_ended: str | None = None

    def conduct(self, journal: Journal) -> Response:
        print(json.dumps(self._runbook.variables(self._labels)), file=self._channel, flush=True)
        steps, recovered_after = [], None
        for number, block in enumerate(self._runbook.blocks, 1):
            step = RunbookStep(number=number, line=block.line, title=block.title, script=block.script)
            if block.manual or self._why_ended:
                news: Json = {"skipped": "it is manual" if block.manual else self._why_ended}
            else:
                was_well = self._session.health.well_for(RECOVERED_SECONDS)
                news = self._take(block, was_well)
                # Until it is well, the credit goes to the last step that did anything.
                recovered_after = number if news.get("changed") and not was_well else recovered_after
            steps.append(step := step.model_copy(update=news))
            heading = f"## Step {number}, line {step.line}: {step.verdict}"
            journal.write(f"{heading}\n{step.script}\n--\n{step.output}\n".encode())
        return Response(NoAnswer("a runbook names no cause"), steps=steps, recovered_after=recovered_after)

    def _take(self, block: Block, was_well: bool) -> Json:
        log, began, selectors = self._session.log, time.time(), len(self._session.log.unmatched)
        try:
            script = self._runbook.filled(block, self._labels)
        except BadInput as error:
            return {"skipped" if block.optional else "failure": str(error)}
        news = self._run(script, block.seconds or self._seconds)
        whole, remarks = news.pop("whole"), news["remarks"]
        news["shows"] = {label(one): seen for one in self._session.plan.roots if (seen := shown(one, whole))}
        if _NO_SERIES.search(whole):
            remarks.append("a query returned no series")
        if self._session.read_only and (refusal := self._refusal(began)):
            remarks.append(refusal)
            news["failure"] = None if " exited with " in (news["failure"] or "") else news["failure"]
        if (stale := log.unmatched[selectors:]) and _SELECTS.search(script):
            news["failure"] = f"the selector {stale[0]} matches nothing"
        if block.optional and news["failure"]:
            remarks.append(f"it is optional, and failed: {news.pop('failure')}")
        return news | (self._effects(began, was_well) if log.actions(began) else {})

    def _refusal(self, began: float) -> str | None:
        """What read-only access kept a step from doing, which is no fault of the runbook."""
        denied = [call for call in self._session.log.calls.copy() if call.time >= began and call.denied]
        into_pods = [call for call in denied if RequestTarget.of(call.target).part in INTO_PODS]
        if any(call.method not in ("GET", "HEAD") and call not in into_pods for call in denied):
            self._why_ended = "it follows a change that read-only access did not allow"
            return "read-only access did not allow its change"
        return "read-only access did not let it into a pod" if into_pods else None

    def _run(self, script: str, seconds: int) -> Json:
        began = time.monotonic()
        with suppress(OSError, ValueError, KeyError):
            print(json.dumps({"script": script, "seconds": seconds}), file=self._channel, flush=True)
            reply = json.loads(self._channel.readline(_LONGEST_REPLY))
            self._why_ended = _SHELL_ENDED if reply["last"] else None
            news = {name: reply[name] for name in ("output", "whole", "failure", "remarks")}
            return news | {"script": script, "seconds": round(reply["seconds"], 1)}
        next(ticks(0, 0, self._session.testbed.stop))  # It raises if that is why.
        self._why_ended, limit = _SHELL_ENDED, None
        with suppress(TimeoutError):
            limit = self._running.result(30).limit_hit
        news = {"script": script, "whole": "", "remarks": [], "failure": limit or "it ended the sandbox"}
        return news | {"seconds": round(time.monotonic() - began, 1)}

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
