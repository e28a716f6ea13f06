"""The files that a team would have kept of a recorded incident, derived from its snapshot."""

import ast
import json
from collections import defaultdict
from datetime import UTC, datetime

import yaml

from kubedrill.formats.snapshot import read_table
from tests.support import read_json, rows


def export(incident, folder, most_spans=150):
    """Writes them, and returns the arguments of `capture` that read them."""
    record = read_json(incident / "incident.json")
    (folder / "logs").mkdir(parents=True)
    lines = defaultdict(list)
    for row in rows(incident, "logs"):
        resource, time = ast.literal_eval(row["ResourceAttributes"]), iso(row["Timestamp"])
        fields = {
            "timestamp": time,
            "level": row["SeverityText"],
            "msg": row["Body"],
            "service": row["ServiceName"],
        }
        fields |= {
            "trace_id": row["TraceId"],
            "span_id": row["SpanId"],
            **ast.literal_eval(row["LogAttributes"]),
        }
        fields["kubernetes"] = {f"{part}_name": resource[f"k8s.{part}.name"] for part in ("pod", "container")}
        lines[row["ServiceName"]].append(json.dumps(fields))
    for service, written in lines.items():
        (folder / f"logs/{service}.jsonl").write_text("\n".join(written) + "\n")

    before, after, versions = {}, {}, rows(incident, "objects")
    for row in versions:
        item = json.loads(row["Body"])
        for side in (before, after) if row["Timestamp"] == versions[0]["Timestamp"] else (after,):
            side[item["metadata"]["uid"]] = item
        if "DELETED" in row["LogAttributes"]:
            del after[item["metadata"]["uid"]]
    events = {
        e["metadata"]["uid"]: e for e in (json.loads(r["Body"])["object"] for r in rows(incident, "events"))
    }
    (folder / "before.yaml").write_text(yaml.dump_all(before.values(), Dumper=yaml.CSafeDumper))
    write_list(folder / "after.json", [*after.values(), *events.values()])

    (folder / "alerts.json").write_bytes(next(incident.glob("snapshot/alerts/*alerting_state*")).read_bytes())
    series = defaultdict(list)
    for row in read_table(incident / "snapshot/metrics/service_gateway_raw.tsv"):
        labels = {"__name__": row["metric_name"], "service": "gateway", **ast.literal_eval(row["tags"])}
        labels |= {"le": row["bucket_le"]} if row["bucket_le"] else {}
        series[json.dumps(labels)].append([nanoseconds(row["timestamp"]) / 1e9, row["value"]])
    result = [{"metric": json.loads(labels), "values": values} for labels, values in series.items()]
    (folder / "metrics.json").write_text(json.dumps({"data": {"resultType": "matrix", "result": result}}))
    batches = (json.dumps(_batch(row)) + "\n" for row in rows(incident, "traces")[-most_spans:])
    (folder / "traces.jsonl").write_text("".join(batches))

    window = ["--from", record["window"]["start"], "--to", record["window"]["end"]]
    files = [word for path in sorted(folder.iterdir()) for word in (f"--{path.stem}", path)]
    return [*window, "--namespace", record["plan"]["namespace"], *files]


def write_list(path, items):
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(items)}))
    return path


def iso(time):
    return time.replace(" ", "T") + "Z"


def nanoseconds(time):
    return int(datetime.fromisoformat(time[:19]).replace(tzinfo=UTC).timestamp()) * 10**9 + int(time[20:])


def every_byte(folder):
    return "".join(f"{path}\n{path.read_text()}" for path in folder.rglob("*") if path.is_file())


def _batch(row):
    start = nanoseconds(row["Timestamp"])
    span = {
        "traceId": row["TraceId"],
        "spanId": row["SpanId"],
        "parentSpanId": row["ParentSpanId"],
        "name": row["SpanName"],
        "kind": ["Unspecified", "Internal", "Server", "Client", "Producer", "Consumer"].index(
            row["SpanKind"]
        ),
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + int(row["Duration"])),
        "attributes": _pairs(row["SpanAttributes"]),
        "status": {
            "code": ["Unset", "Ok", "Error"].index(row["StatusCode"]),
            "message": row["StatusMessage"],
        },
    }
    scoped = {"scope": {"name": row["ScopeName"]}, "spans": [span]}
    return {
        "resourceSpans": [
            {"resource": {"attributes": _pairs(row["ResourceAttributes"])}, "scopeSpans": [scoped]}
        ]
    }


def _pairs(literal):
    return [{"key": key, "value": {"stringValue": value}} for key, value in ast.literal_eval(literal).items()]
