"""Alerts, traces and metrics, as the tools that teams have write them."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from kubedrill.agent.programs.reading import Snapshot
from kubedrill.capture.live.listing import everything
from kubedrill.capture.live.prometheus import Prometheus
from kubedrill.capture.own import Scope
from kubedrill.formats.snapshot import NANO, read_table
from tests.support import read_json, rows

START = 1740837600
POD = "cart-7d9c6b5f4-x2x4z"


def alert(name, state="firing", **labels):
    return {"labels": {"alertname": name, **labels}, "state": state, "activeAt": "2025-03-01T14:10:00Z"}


def states(tmp_path):
    last = max(tmp_path.glob("incident/snapshot/alerts/alerts_at_*"))
    return {one["labels"]["alertname"]: one["state"] for one in read_json(last)}


@pytest.mark.parametrize(
    "around",
    [
        lambda alerts: {"status": "success", "data": {"alerts": alerts}},
        lambda alerts: {
            "data": {"groups": [{"rules": [{"query": "a", "state": "inactive"}, {"alerts": alerts}]}]}
        },
    ],
    ids=["alerts", "rules"],
)
def test_only_what_grafana_calls_alerting_fires(capture, tmp_path, around):
    names = ("Alerting", "Alerting (NoData)", "Recovering", "Pending", "Normal", "Normal (Error)", "NoData")
    foreign = [alert("A", exported_namespace="hr", namespace="shop"), alert("B", kubernetes_namespace="hr")]
    capture(alerts=around([*(alert(name, name) for name in names), *foreign]))
    assert states(tmp_path) == dict.fromkeys(names[:3], "firing") | {"Pending": "pending"}


@pytest.mark.parametrize(
    "labels",
    [
        {"service": "monitoring-kube-state-metrics", "pod": POD},
        {"service": "kube-state-metrics", "pod": "kube-state-metrics-0", "deployment": "cart"},
        {"service": "cart-metrics", "pod": POD},
        {"service": "cart"},
    ],
)
def test_the_built_in_agents_find_the_subject_of_an_alert(capture, tmp_path, labels):
    workloads = [
        {"kind": "Deployment", "metadata": {"name": name}} for name in ("cart", "kube-state-metrics")
    ]
    capture(alerts=[alert("Down", **labels)], after=workloads)
    assert Snapshot(tmp_path / "incident/snapshot").alerting == {"cart"}


def resource(namespace, minute, scoped="scopeSpans", **ids):
    names = {"service.name": "cart", "k8s.namespace.name": namespace}
    start = (START + 60 * minute) * NANO
    span = {"name": "GET /cart", "kind": "SPAN_KIND_SERVER", "status": {"code": 2}}
    span |= {"startTimeUnixNano": start, "endTimeUnixNano": str(start + 5000)}
    span |= ids or {"traceId": "ab", "spanId": f"{minute}", "parentSpanId": "00000000000000cd"}
    attributes = [{"key": key, "value": {"stringValue": value}} for key, value in names.items()]
    return {"resource": {"attributes": attributes}, scoped: [{"spans": [span]}]}


def jaeger(namespace, minute):
    span = {"traceID": "ab", "spanID": f"{minute}", "operationName": "GET /cart", "processID": "p1"}
    span |= {"startTime": (START + 60 * minute) * 10**6, "duration": 5, "logs": [], "warnings": None}
    span["references"] = [{"refType": "CHILD_OF", "traceID": "ab", "spanID": "cd"}]
    span["tags"] = [{"key": "span.kind", "value": "server"}, {"key": "error", "type": "bool", "value": True}]
    process = {"serviceName": "cart", "tags": [{"key": "k8s.namespace.name", "value": namespace}]}
    return {"traceID": "ab", "spans": [span], "processes": {"p1": process}}


CALLS = [("shop", 10), ("hr", 11), ("shop", 31)]
BASE64 = {"traceId": "AAAAAAAAAAAAAAAAAAAAqw==", "spanId": "AAAAAAAAABA=", "parentSpanId": "AAAAAAAAAM0="}
TRACES = {
    "tempo": {"batches": [resource(*one, **BASE64) for one in CALLS]},
    "tempo v2": {"trace": {"resourceSpans": [resource(*one) for one in CALLS]}, "metrics": {}},
    "grafana": {"batches": [resource(*one, "instrumentationLibrarySpans") for one in CALLS]},
    "jaeger": {"data": [jaeger(*one) for one in CALLS * 2], "errors": None},
    "otlp array": [{"resourceSpans": [resource(*one)]} for one in CALLS],
    "mixed": '{"resourceLogs": []}\n' + json.dumps({"resourceSpans": [resource(*one) for one in CALLS]}),
}


@pytest.mark.parametrize("content", TRACES.values(), ids=TRACES)
def test_every_form_of_a_trace_gives_the_same_span(capture, tmp_path, content):
    capture(traces=content)
    (span,) = rows(tmp_path / "incident", "traces")
    assert [span[name] for name in ("TraceId", "SpanId", "ParentSpanId")] == [
        f"{0xAB:032x}",
        f"{16:016x}",
        f"{0xCD:016x}",
    ]
    shown = [span[name] for name in ("Timestamp", "Duration", "ServiceName", "SpanKind", "StatusCode")]
    assert shown == ["2025-03-01 14:10:00.000000000", "5000", "cart", "Server", "Error"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"traces": [{"traceId": "a", "id": "b", "localEndpoint": {}}]}, "Zipkin spans. Export them as OTLP"),
        ({"traces": {"traces": [{"traceID": "a"}]}}, "Fetch each trace from /api/traces/ID"),
        ({"traces": {"resourceLogs": []}}, "Give the file to --logs"),
        ({"traces": "\n\x12"}, "it must be JSON"),
        ({"metrics": {"resourceMetrics": []}}, "OTLP metrics. Send them to Prometheus"),
        ({"metrics": {"results": {"A": {"frames": []}}}}, "Grafana's data frames"),
        ({"alerts": {"incidents": []}}, "It must be a list of alerts"),
        ({"alerts": [alert("A", "snoozed")]}, "unknown state 'snoozed'"),
    ],
)
def test_what_no_reader_knows_is_refused_by_name(capture, files, message):
    assert message in capture(expect=2, **files)


def test_the_kubelets_series_are_filed_by_pod_whatever_service_scraped_them(capture, tmp_path):
    named = [
        {"__name__": "container_memory_rss", "service": "monitoring-kubelet", "pod": POD},
        {"__name__": "kube_pod_status_ready", "service": "kube-state-metrics", "pod": POD},
        {"__name__": "kube_deployment_spec_replicas", "service": "kube-state-metrics", "deployment": "cart"},
        {"__name__": "requests_total", "service": "cart", "pod": POD},
        {"__name__": "foreign_total", "service": "cart", "kubernetes_namespace": "hr"},
    ]
    capture(metrics=[{"metric": labels, "values": [[START, "1"]]} for labels in named])
    tables = tmp_path.glob("incident/snapshot/metrics/*")
    assert {path.name: [row["metric_name"] for row in read_table(path)] for path in tables} == {
        f"pod_{POD}_raw.tsv": ["container_memory_rss", "kube_pod_status_ready"],
        "service_cart_raw.tsv": ["kube_deployment_spec_replicas", "requests_total"],
    }


class NativeHistograms(BaseHTTPRequestHandler):
    def do_GET(self):
        series = {"metric": {"__name__": "wait", "namespace": "shop"}, "value": [START, "1"]}
        if "query_range" in self.path:
            first = {"count": "2", "sum": "3", "buckets": [[0, "1", "2", "2"]]}
            second = {"count": "5", "sum": "4.5", "buckets": [[0, "0.25", "0.5", "3"], [0, "1", "2", "2"]]}
            series = {"metric": series["metric"], "histograms": [[START, first], [START + 5, second]]}
        reply = {"status": "success", "data": {"result": [series]}, "warnings": ["a store did not answer"]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


def test_a_native_histogram_becomes_a_classic_one_and_warnings_are_passed_on():
    scope = Scope("shop", START * NANO, (START + 60) * NANO)
    with HTTPServer(("127.0.0.1", 0), NativeHistograms) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            series = Prometheus(f"http://127.0.0.1:{server.server_port}").series(scope)
        finally:
            server.shutdown()
    assert {
        (one["metric"]["__name__"], one["metric"].get("le")): [v for _, v in one["values"]] for one in series
    } == {
        ("wait_count", None): ["2", "5"],
        ("wait_sum", None): ["3", "4.5"],
        ("wait_bucket", "0.5"): ["0", "3"],
        ("wait_bucket", "2"): ["2", "5"],
        ("wait_bucket", "+Inf"): ["2", "5"],
    }
    assert "a store did not answer" in scope.notes.lines()[0]


def test_a_resource_with_no_verbs_is_passed_over():
    pods = {"name": "pods", "kind": "Pod", "namespaced": True, "verbs": ["list"]}
    replies = {
        "/apis": {"groups": [{"name": "a.example", "versions": [{"groupVersion": "a.example/v1"}]}]},
        "/apis/a.example/v1": {"resources": [pods | {"name": "consoles", "verbs": None}]},
        "/api/v1": {"resources": [pods]},
        "/api/v1/namespaces/shop/pods": {"metadata": {}, "items": [{"metadata": {"namespace": "shop"}}]},
    }
    kube = SimpleNamespace(
        call=lambda _method, path, *_: replies.get(path, {"metadata": {}, "items": None}),
        get=lambda kind, name: {"kind": kind, "metadata": {"name": name}},
    )
    assert [item["kind"] for item in everything(kube, Scope("shop", 0, 1))] == ["Namespace", "Pod"]
