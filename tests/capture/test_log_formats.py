"""Each source of logs, in the shape that it really writes. FOREIGN and LATE may never reach a snapshot."""

import ast
import json

import pytest

from kubedrill.capture.exported.times import Clock
from kubedrill.formats.errors import BadInput
from tests.support import rows
from tests.support.exports import every_byte

POD = "cart-7d9c6b5f4-x2x4z"
# The namespace, the minute after 14:00 UTC, and the text.
WRITTEN = [("shop", 10, "no store"), ("hr", 11, "FOREIGN"), ("shop", 31, "LATE")]


def iso(minute):
    return f"2025-03-01T15:{minute}:00.000000000+01:00"


def nanos(minute):
    return str((1740837600 + 60 * minute) * 10**9)


def labels(namespace):
    return {"namespace": namespace, "pod": POD, "container": "main", "app": "cart", "level": "error"}


def record(text):
    return json.dumps({"level": "error", "msg": text, "namespace": "what-it-works-on"})


def otlp(namespace, minute, text):
    names = {"k8s.namespace.name": namespace, "k8s.pod.name": POD, "service.name": "cart"}
    resource = {"attributes": [{"key": key, "value": {"stringValue": one}} for key, one in names.items()]}
    logged = {"observedTimeUnixNano": nanos(minute), "severityNumber": 17, "body": {"stringValue": text}}
    return {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": [logged]}]}]}


def gke(namespace, minute, text):
    names = {"namespace_name": namespace, "pod_name": POD, "container_name": "main"}
    return {
        "insertId": "a1",
        "jsonPayload": {"message": text},
        "labels": {"k8s-pod/app_kubernetes_io/name": "cart"},
        "resource": {"type": "k8s_container", "labels": names},
        "severity": "ERROR",
        "timestamp": iso(minute),
    }


def loki(streams):
    return json.dumps({"status": "success", "data": {"resultType": "streams", "result": streams}})


def lines(written):
    return "\n".join(one if isinstance(one, str) else json.dumps(one) for one in written)


def array(written):
    return json.dumps(written[::-1], indent=2)


SOURCES = {
    "stern": (
        lambda written: lines([f"+ shop {POD} \u203a cart", *written]),
        lambda ns, m, text: f"\x1b[32m{ns}\x1b[0m {POD} cart {iso(m)} {record(text)}",
    ),
    "stern with the program's times": (
        lines,
        lambda ns, m, text: f"{ns} {POD} cart {json.dumps({'ts': iso(m), 'level': 50, 'msg': text})}",
    ),
    "stern json": (
        lines,
        lambda ns, m, text: {
            "message": f"{iso(m)} {record(text)}",
            "nodeName": "node-1",
            "namespace": ns,
            "podName": POD,
            "containerName": "main",
            "labels": {"app": "cart", "namespace": "shop"},
        },
    ),
    "loki": (loki, lambda ns, m, text: {"stream": labels(ns), "values": [[nanos(m), text]]}),
    "logcli": (
        lambda written: lines(['2025/03/01 16:00:00 Common labels: {app="cart"}', *written[::-1]]),
        lambda ns, m, text: f'{iso(m)} {{level="error", namespace="{ns}", pod="{POD}"}}   {text}',
    ),
    "logcli jsonl": (lines, lambda ns, m, text: {"labels": labels(ns), "line": text, "timestamp": iso(m)}),
    "grafana": (array, lambda ns, m, text: {"line": text, "timestamp": nanos(m), "fields": labels(ns)}),
    "vector": (
        lines,
        lambda ns, m, text: {
            "kubernetes": {
                "pod_namespace": ns,
                "pod_name": POD,
                "pod_labels": {"app.kubernetes.io/name": "cart"},
            },
            "message": record(text),
            "timestamp": iso(m),
        },
    ),
    "fluent bit": (
        lines,
        lambda ns, m, text: {
            "date": int(nanos(m)) / 1e9,
            "log": record(text) + "\n",
            "kubernetes": {"namespace_name": ns, "pod_name": POD, "container_name": "cart"},
        },
    ),
    "flat names": (
        lines,
        lambda ns, m, text: {
            "@t": iso(m),
            "@l": "Error",
            "@m": text,
            "K8S_Namespace": ns,
            "podName": POD,
            "serviceName": "cart",
        },
    ),
    "gke": (array, gke),
    "gke's sink": (lines, gke),
    "otlp": (lambda written: lines([{"resourceSpans": []}, *written, {"resourceMetrics": []}]), otlp),
    "otlp array": (array, otlp),
}


def shown(tmp_path, *columns):
    return [tuple(row[name] for name in columns) for row in rows(tmp_path / "incident", "logs")]


def bodies(tmp_path):
    return [body for (body,) in shown(tmp_path, "Body")]


@pytest.mark.parametrize(("file", "line"), SOURCES.values(), ids=SOURCES)
def test_a_line_has_its_own_time_service_and_level(capture, tmp_path, file, line):
    capture(logs="\ufeff" + file([line(*one) for one in WRITTEN]).replace("\n", "\r\n"))
    columns = ("TimestampTime", "ServiceName", "SeverityNumber", "Body")
    assert shown(tmp_path, *columns) == [("2025-03-01 14:10:00", "cart", "17", "no store")]
    assert ast.literal_eval(shown(tmp_path, "ResourceAttributes")[0][0])["k8s.pod.name"] == POD


def test_a_path_on_a_node_says_whose_a_log_is(capture, tmp_path):
    for namespace, minute, text in WRITTEN:
        in_pods = tmp_path / f"var/pods/{namespace}_{POD}_{'0' * 32}/cart/{minute}.log"
        in_pods.parent.mkdir(parents=True, exist_ok=True)
        in_pods.write_text(f"{iso(minute)} stderr F E0301 14:10:00.1 1 a.go:1] {text}\n")
        docker = {"log": f"level=warn {text}\n", "stream": "stdout", "time": iso(minute)}
        (tmp_path / f"var/web-{minute}_{namespace}_web-{'a' * 64}.log").write_text(json.dumps(docker))
    capture("--logs", "var")
    assert shown(tmp_path, "ServiceName", "SeverityText") == [("cart", "ERROR"), ("web", "warn")]


def test_the_manifests_say_whose_a_pod_is(capture, tmp_path):
    pods = [
        {"kind": "Pod", "metadata": {"name": name, "namespace": namespace, "labels": {"app": "cart"}}}
        for name, namespace in (("a", "shop"), ("b", "hr"))
    ]
    capture(after=pods, logs=f"[pod/a/main] {iso(10)} ours\n[pod/b/main] {iso(10)} FOREIGN")
    assert shown(tmp_path, "ServiceName", "Body") == [("cart", "ours")]


def test_a_stack_trace_stays_whole(capture, tmp_path):
    trace = [
        "ExpiredJwtException: JWT expired at 14:09:00",
        "ConnectException: to [fd00:10:96::a]:53",
        '{"error": "quota"}',
        *["\tat a.B.c(B.java:1)"] * 1024,
    ]
    capture(logs=lines([f"{iso(10)} failed", *trace, f"{iso(11)} done", f"repaired at {iso(40)}, LATE"]))
    assert bodies(tmp_path) == ["failed", *trace, "done"]


def test_an_undated_line_goes_with_its_own_container(capture, tmp_path):
    ours, theirs = f"shop {POD} cart", "hr pay-0 pay"
    written = [
        f"{ours} {iso(10)} failed",
        f"{theirs} {iso(20)} FOREIGN",
        f"{ours} \tat ours",
        f"{theirs} FOREIGN",
    ]
    capture(logs=lines([*written, f"shop web-0 web {iso(31)} LATE", f"{ours} LATE"]))
    assert shown(tmp_path, "TimestampTime", "Body") == [
        ("2025-03-01 14:10:00", "failed"),
        ("2025-03-01 14:10:00", "\tat ours"),
    ]


def test_grafanas_text_is_read_from_its_oldest_line(capture, tmp_path):
    header = [': "3 lines displayed"', f"Common labels: {json.dumps(labels('shop'))}", ""]
    written = [(11, "third\n\tat more"), (10, "second"), (10, "first")]
    capture(logs=lines([*header, *(f"{nanos(m)[:13]}\t2025-03-01T14:{m}:00.000Z\t{t}" for m, t in written)]))
    assert bodies(tmp_path) == ["first", "second", "third\n\tat more"]


PADDING = "x" * 16375
PIECES = {
    "cri": [
        f"{iso(10)} stdout P {PADDING} passwor",
        f"{iso(10)} stderr F between",
        f"{iso(10)} stdout P d=Planted",
        f"{iso(10)} stdout P 4Secret ",
        f"{iso(10)} stdout F end",
        f"{iso(11)} stdout P word=Planted",
    ],
    "docker": [
        {"log": f"{PADDING} password", "stream": "stdout", "time": iso(10)},
        {"log": "between\n", "stream": "stderr", "time": iso(10)},
        {"log": "=Planted4Secret end\n", "stream": "stdout", "time": iso(10)},
    ],
    "fluent bit": [
        {"log": f"{PADDING} passwor", "stream": "stdout", "_p": "P", "time": iso(10)},
        {"log": "between", "stream": "stderr", "_p": "F", "time": iso(10)},
        {"log": "d=Planted4Secret end", "stream": "stdout", "_p": "F", "time": iso(10)},
    ],
}


@pytest.mark.parametrize("pieces", PIECES.values(), ids=PIECES)
def test_the_pieces_of_a_line_are_joined_before_redaction(capture, tmp_path, pieces):
    capture(logs=lines(pieces))
    between, whole = bodies(tmp_path)
    assert between == "between"
    assert whole.startswith(f"{PADDING} password=<redacted:")
    assert whole.endswith("> end")
    assert "Planted" not in every_byte(tmp_path / "incident")


@pytest.mark.parametrize(
    "time",
    [
        "15:10:00 CET",
        "15:10:00.0 +0100 CET",
        "09:10:00,000 EST",
        "19:40:00 GMT+5:30",
        "11:10:00 -03",
        "02:10:00 PM UTC",
    ],
)
def test_a_zone_counts_however_it_is_spelt(capture, tmp_path, time):
    capture("--timezone", "Asia/Tokyo", logs=f"2025-03-01 {time} x")
    assert shown(tmp_path, "TimestampTime") == [("2025-03-01 14:10:00",)]


def test_an_abbreviation_of_several_zones_is_not_guessed():
    time = "2025-03-01 19:40:00 IST"
    assert str(Clock.of("Asia/Kolkata").read(time, "")) == nanos(10)
    with pytest.raises(BadInput, match="--timezone"):
        Clock.of(None).read(time, "")
    with pytest.raises(ValueError, match="several zones"):
        Clock.of("UTC").read(time, "")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('"Time","namespace","Line"\n2025-03-01T14:10:00Z,hr,x', "a CSV table. Download the logs as JSON"),
        ('Common labels: {"job":"a"}\n\n2025-03-01 14:10:00Z\tx', "does not say of which namespace"),
        ({"took": 1, "hits": {"hits": []}}, "Elasticsearch's hits. Extract"),
        ({"events": [{"message": "x", "ingestionTime": 1}]}, "CloudWatch"),
        ({"status": "success", "data": {"resultType": "matrix"}}, "Give the file to --metrics"),
        ({"apiVersion": "v1", "kind": "List", "items": []}, "Give the file to --after"),
        (f"{POD} cart 03-01 14:10:00 x", "stern add the time with --timestamps"),
    ],
)
def test_what_no_reader_knows_is_refused_with_the_way_to_export_it(capture, content, message):
    assert message in capture(logs=content, expect=2)
