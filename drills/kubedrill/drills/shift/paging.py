"""Who is called when a shift's alerts fire: a responder, or the reference repairs."""

import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from kubedrill.agent.attempt import NoAnswer
from kubedrill.agent.live import write_page
from kubedrill.cluster import health
from kubedrill.drills.responder import Responder
from kubedrill.drills.scripted import run_response
from kubedrill.drills.session import Session
from kubedrill.drills.shift.journal import ShiftJournal
from kubedrill.drills.shift.timeline import Timeline
from kubedrill.formats.answer import parse_answer
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.planning.shift import ShiftFault

# An alert looks back over some seconds, so it takes as long to show that a repair has worked.
_REPAGE_SECONDS = 20
REFERENCE_DELAY = 30


class Pager(Protocol):
    calls: list[Future[None]]  # One for each page so far.

    def look(self, firing: list[Json], made: Sequence[ShiftFault]) -> None:
        """Is called every second. It starts what is due, and does not wait for it."""


class ResponderPager:
    """One page at a time. Alerts that fire meanwhile make the next."""

    def __init__(
        self,
        responder: Responder,
        session: Session,
        journal: ShiftJournal,
        timeline: Timeline,
        pool: ThreadPoolExecutor,
    ) -> None:
        self.calls: list[Future[None]] = []
        self._responder, self._session, self._journal = responder, session, journal
        self._timeline, self._pool = timeline, pool
        self._answered = 0.0

    def look(self, firing: list[Json], _made: Sequence[ShiftFault]) -> None:
        is_new = any(health.seconds(alert["activeAt"]) > self._answered for alert in firing)
        is_due = is_new or (firing and time.time() - self._answered > _REPAGE_SECONDS)
        if is_due and all(call.done() for call in self.calls[-1:]):
            self._timeline.note("page", health.named(firing))
            self.calls.append(self._pool.submit(self._answer, firing))

    def _answer(self, alerts: list[Json]) -> None:
        self._journal.require_funds()
        self._journal.begin(f"Page at {self._timeline.elapsed:.0f} s: {health.named(alerts)}")
        write_page(self._session.home, alerts)
        response = self._responder.respond(
            replace(self._session, alerts=alerts, paged=time.time()), self._journal
        )
        said = "it named no cause"
        if not isinstance(response.answer, NoAnswer):
            with suppress(BadInput):
                names = [name.partition("/")[2] or name for name in parse_answer(response.answer)]
                said = f"it named {', '.join(names)}"[:300] if names else said
        self._timeline.note("answer", said)
        self._answered = time.time()


class ReferencePager:
    """Runs each fault's reference repair, REFERENCE_DELAY seconds after the first page that follows it."""

    def __init__(self, session: Session, timeline: Timeline, pool: ThreadPoolExecutor) -> None:
        self.calls: list[Future[None]] = []
        self._session, self._timeline, self._pool = session, timeline, pool

    def look(self, firing: list[Json], made: Sequence[ShiftFault]) -> None:
        for fault in made[len(self.calls) :] if firing else ():
            self._timeline.note("page", health.named(firing))
            self.calls.append(self._pool.submit(self._repair, fault))

    def _repair(self, fault: ShiftFault) -> None:
        if not self._session.testbed.stop.wait(REFERENCE_DELAY):
            run_response(self._session, fault.mechanism.scenario.responses.reference)
            self._timeline.note("answer", f"the reference repair of {fault.mechanism.scenario.name} is done")
