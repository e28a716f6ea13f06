"""How the application fared from a drill's healthy start, through the response, to the end of the grade."""

import logging
import time
from collections.abc import Iterator

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from kubedrill.capture.traces import span_rows
from kubedrill.cluster.kube import ApiError
from kubedrill.cluster.monitoring import REPORTING_LAG
from kubedrill.drills.calls import VERBS
from kubedrill.drills.grading import Grader
from kubedrill.drills.session import PagedIncident, Session
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import CLUSTER
from kubedrill.formats.overview import DrillHistory, Moment, Overview
from kubedrill.formats.snapshot import NANO
from kubedrill.scoring.timeline import MOST_MOMENTS
from kubedrill.scoring.traffic import USER_COUNTERS, RequestTally

_STEPS = 120

_log = logging.getLogger(__name__)


def history_of(session: Session, overview: Overview, grader: Grader, finished: float) -> DrillHistory:
    """The snapshot gives the beginning, which the collector may have dropped by now."""
    window, end = session.incident.window, time.time() - REPORTING_LAG
    tally = RequestTally(window, overview.timeline)
    tally.add_snapshot(session.incident.snapshot)
    try:
        _add_since_snapshot(tally, session.incident, end)
    except ApiError as error:  # The grade stands without its plots.
        _log.warning("the drill's plots end at its page: %s", error)
        end = window.end
    return DrillHistory(
        timeline=sorted([*overview.timeline, *_actions(session)], key=lambda moment: moment.time),
        traffic=tally.traffic(overview.edges, _STEPS, max(end, window.end)),
        began=session.paged,
        finished=finished,
        recovered=grader.recovered_at,
        restarted=grader.restarted_at,
    )


def _add_since_snapshot(tally: RequestTally, incident: PagedIncident, end: float) -> None:
    window, monitor = incident.window, incident.monitor
    tally.add_spans(_spans(monitor.spans(), window.start, end), after=window.end)
    for metric in USER_COUNTERS if window.plan.app else ():
        selector = f'{metric}{{namespace="{monitor.namespace}"}}[{round(time.time() - window.start)}s]'
        for series in monitor.query(selector):
            tally.add_counter(metric, [(at, float(value)) for at, value in series["values"]], window.end)


def _spans(export: bytes, start: float, end: float) -> Iterator[Json]:
    """A batch at a time, since the rows of a long drill would not fit in memory."""
    for batch in ExportTraceServiceRequest.FromString(export).resource_spans:
        alone = ExportTraceServiceRequest(resource_spans=[batch]).SerializeToString()
        yield from span_rows(alone, int(start * NANO), int(end * NANO))


def _actions(session: Session) -> list[Moment]:
    return [
        Moment(
            time=call.time,
            kind="action",
            subject="/".join(filter(None, (request.namespace or CLUSTER, request.kind, request.name))),
            text=request.part or VERBS.get(call.method, call.method),
        )
        for call, request in session.log.actions()[:MOST_MOMENTS]
    ]
