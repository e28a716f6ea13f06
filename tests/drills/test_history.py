"""A drill's history goes on from where its snapshot ends."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from kubedrill.cluster.kube import ApiError
from kubedrill.drills import history
from kubedrill.drills.calls import CallLog
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.saved import certified
from kubedrill.formats.snapshot import NANO
from kubedrill.scoring.overview import overview_of
from kubedrill.scoring.records import PlayedWindow
from tests.support import by_scenario


@pytest.fixture
def history_with(recording, monkeypatch):
    """The history, 20 s after a recorded snapshot, given what the collector answers."""
    saved = certified(IncidentFolder(by_scenario(recording)["network-policy-block"]))
    window = PlayedWindow.of(saved.record)
    monkeypatch.setattr(history.time, "time", lambda: window.end + 20)
    log = CallLog(Mock(), window.plan)
    for method in ("GET", "PATCH"):
        log.note(method, "/apis/apps/v1/namespaces/shop/deployments/cart", b"", 200, b"")

    def history_with(spans):
        monitor = SimpleNamespace(spans=lambda: spans(window))
        incident = SimpleNamespace(window=window, snapshot=saved.evidence, monitor=monitor)
        session = SimpleNamespace(incident=incident, log=log, paged=window.end + 3)
        grader = SimpleNamespace(recovered_at=None, restarted_at=None)
        return window, history.history_of(session, overview_of(saved), grader, window.end + 9)

    return history_with


def sound_requests(window):
    batch = (export := ExportTraceServiceRequest()).resource_spans.add()
    batch.resource.attributes.add(key="service.name").value.string_value = "gateway"
    for second in range(int(window.start), int(window.end) + 20):
        times = {"start_time_unix_nano": second * NANO, "end_time_unix_nano": second * NANO + 10**7}
        batch.scope_spans.add().spans.add(kind=Span.SPAN_KIND_SERVER, **times)
    return export.SerializeToString()


def test_the_collector_gives_what_came_after_the_snapshot_and_no_more(history_with):
    window, made = history_with(sound_requests)
    (gateway,) = (one for one in made.traffic.series if one.service == made.traffic.entry)
    last_in_snapshot = int((window.end - made.traffic.start) // made.traffic.step) - 1
    assert gateway.error_share[last_in_snapshot] == 0.333
    assert set(gateway.error_share[last_in_snapshot + 2 :]) == {0}
    assert made.traffic.end > window.end + 15
    actions = [(one.subject, one.text) for one in made.timeline if one.kind == "action"]
    assert actions == [("shop/Deployment/cart", "patched")]


def test_without_the_collector_it_ends_with_the_snapshot(history_with):
    window, made = history_with(Mock(side_effect=ApiError(503, "no endpoints")))
    assert window.end - made.traffic.step < made.traffic.end <= window.end
