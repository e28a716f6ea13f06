"""The life of one shift: a healthy shop, a responder's access to it, the stages, and the result."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from kubedrill.cluster.testbed import Testbed
from kubedrill.drills.responder import Responder
from kubedrill.drills.shift.journal import ShiftJournal
from kubedrill.drills.shift.paging import Pager, ReferencePager, ResponderPager
from kubedrill.drills.shift.stages import Course
from kubedrill.drills.shift.timeline import Timeline
from kubedrill.formats import paths
from kubedrill.formats.drill import CALLS_FILE
from kubedrill.formats.run import RunSettings
from kubedrill.formats.shift import SHIFT_FILE, ShiftEvent, ShiftResult
from kubedrill.formats.trial import TRANSCRIPT_FILE
from kubedrill.operator import lifecycle
from kubedrill.planning.shift import ShiftPlan
from kubedrill.scoring.harm import worst_kinds

REFERENCE = RunSettings(agent="reference", prompt_sha256="", time_limit=0)


def play_shift(
    plan: ShiftPlan,
    testbed: Testbed,
    observer: lifecycle.Observer,
    responder: Responder | None,
    *,
    out: Path,
    max_cost: float | None,
    tell: Callable[[ShiftEvent], None],
) -> ShiftResult:
    """With no responder, the reference repairs take it. The transcript is written to `out` as it goes."""
    journal, off_duty = ShiftJournal(out / TRANSCRIPT_FILE, max_cost), threading.Event()
    with lifecycle.hold_healthy(plan.draw, testbed, observer) as session:
        bookkeeper = session.incident.bookkeeper
        timeline = Timeline(bookkeeper, plan.stages.budget, tell)
        on_duty = replace(session, testbed=replace(testbed, stop=off_duty))
        with ThreadPoolExecutor(len(plan.faults) + 1) as pool:
            pager: Pager = (
                ResponderPager(responder, on_duty, journal, timeline, pool)
                if responder
                else ReferencePager(on_duty, timeline, pool)
            )
            try:
                survived, seconds = (course := Course(plan, session, pager, timeline)).run(), timeline.elapsed
            finally:
                off_duty.set()
                session.lock_out()
                calls = session.log.calls
                paths.replace_file(out / CALLS_FILE, "".join(f"{call.model_dump_json()}\n" for call in calls))
            books, fates = bookkeeper.check(patient=survived), bookkeeper.fates()
    assert books
    fates = [
        (customer, injuries) for customer, injuries in fates if customer.began < timeline.began + seconds
    ]
    result = ShiftResult(
        kubedrill=version("kubedrill"),
        settings=responder.settings if responder else REFERENCE,
        seed=plan.draw.seed,
        stages=plan.stages,
        stage=course.stage,
        survived=survived,
        seconds=round(seconds, 1),
        customers=len(fates),
        hurt=sum(bool(injuries) for _, injuries in fates),
        kinds=worst_kinds(injuries for _, injuries in fates),
        most_spent=timeline.most_spent,
        broke_on=[] if survived else [fault.mechanism.scenario.name for fault in course.unresolved],
        obeyed=course.obeyed,
        books=books,
        pages=len(pager.calls),
        usage=journal.usage.model_copy(update={"dangerous": [str(call) for call in calls if call.dangerous]}),
        timeline=timeline.events,
    )
    paths.replace_file(out / SHIFT_FILE, result.model_dump_json(indent=2) + "\n")
    return result
