"""`capture` from exported files."""

import gzip
import json

import pytest
import yaml

from tests.support import by_scenario, read_json, rows
from tests.support.exports import every_byte, export, write_list


def config(name, value, written=None, **fields):
    metadata = {"name": name, "namespace": "shop", "uid": name, "creationTimestamp": "2025-01-01T00:00:00Z"}
    metadata |= {"managedFields": [{"time": f"2025-03-01T{written}:00Z"}]} if written else {}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"v": value}, **fields}


def history(folder):
    seen = ((row, json.loads(row["Body"])) for row in rows(folder, "objects"))
    return [
        (
            row["Timestamp"][11:16],
            item["metadata"]["name"],
            "gone" if "DELETED" in row["LogAttributes"] else item["data"]["v"],
        )
        for row, item in seen
    ]


def test_a_recorded_incident_is_rebuilt_from_its_exports(invoke, recording, tmp_path):
    original, rebuilt = by_scenario(recording)["broken-rollout"], tmp_path / "rebuilt"
    invoke("capture", *export(original, tmp_path / "kept"), "--out", rebuilt)
    assert rows(rebuilt, "logs") == rows(original, "logs")
    assert rows(rebuilt, "traces") == rows(original, "traces")[-150:]
    assert {row["Body"] for row in rows(rebuilt, "events")}
    table = "snapshot/metrics/service_gateway_raw.tsv"
    old, new = (
        [line.split("\t")[:6] for line in (f / table).read_text().splitlines()] for f in (original, rebuilt)
    )
    assert sorted(old) == sorted(new)
    old, new = (
        read_json(next(f.glob("snapshot/alerts/*alerting_state*")))["data"] for f in (original, rebuilt)
    )
    assert old == new
    assert (
        "exists already"
        in invoke("capture", *export(original, tmp_path / "again", 1), "--out", rebuilt, expect=2).err
    )


def test_manifests_exported_after_the_repair_show_nothing_of_it(capture, tmp_path):
    restarted = {"template": {"metadata": {"annotations": {"restartedAt": "2025-03-01T16:00:00+01:00"}}}}
    created = config("created", "REPAIR", "13:00")
    created["metadata"]["creationTimestamp"] = "2025-03-01T15:00:00Z"
    event = config("event", "REPAIR", kind="Event", involvedObject={}, lastTimestamp="2025-03-01T15:00:00Z")
    after = [
        config("edited", "REPAIR", "15:00"),
        config("undated", "REPAIR"),
        config("trimmed", "REPAIR", "13:00"),
        config("restarted", "REPAIR", "14:10", spec=restarted),
        config("decoy", "new", "14:10", status={"used": "REPAIR"}),
        created,
        event,
    ]
    names = ("edited", "undated", "trimmed", "decoy", "removed")
    before = write_list(tmp_path / "before.json", (config(name, "old", "13:00") for name in names))
    (tmp_path / "git.yaml").write_text(
        "kind: ConfigMap\napiVersion: v1\nmetadata: {name: edited}\ndata: {v: bad}"
    )
    told = capture("--before", before, "--after", "git.yaml", "--complete", after=after)
    assert "REPAIR" not in every_byte(tmp_path / "incident")
    assert history(tmp_path / "incident") == [
        *(("14:00", name, "old") for name in names),
        ("14:10", "decoy", "new"),
        ("14:30", "edited", "bad"),
    ]
    assert "created or changed after --to: 3 (such as shop/ConfigMap/edited" in told
    assert "no managedFields to date them: 1 (such as shop/ConfigMap/undated)" in told


def test_an_object_is_deleted_only_if_the_export_is_said_to_be_complete(capture, tmp_path):
    expiring = config("a", "1", "13:00", status={"notAfter": "2030-01-01T00:00:00Z"})
    files = {"before": yaml.safe_dump_all([expiring, config("b", "1", "13:00")]), "after": [expiring]}
    assert "shown only as they were before: 1" in capture(**files)
    assert len(history(tmp_path / "incident")) == 2
    capture("--complete", out="complete", **files)
    assert history(tmp_path / "complete")[2:] == [("14:30", "b", "gone")]
    assert "swapped" in capture(before=[config("a", "2", "14:10")], after=[expiring], out="other", expect=2)


def test_logs_of_several_forms_are_merged_and_cut(capture, tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/notes.txt").write_text("nothing dated")
    records = [
        {"TS": 1740837780123, "msg": "third\r\ud800", "Level": "error", "service": {"name": "cart"}},
        {"ts": 1740837780.5, "msg": "foreign", "kubernetes": {"namespace_name": "other"}},
    ]
    (tmp_path / "kept/all.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    lines = [
        "\ufeff[pod/web-1/web] 2025-03-01T15:02:00.5+01:00 second",
        "  at Main.run",
        "",
        '::1 - - [01/Mar/2025:14:01:00 +0000] "GET /"',
        "I0301 15:00:00.1 REPAIR",
        "REPAIR",
        "\x1b[32m2025-03-01 14:29:00,250Z\x1b[0m last",
        "REPAIR banner",
        "2025-03-01T14:30:01Z REPAIR",
    ]
    told = capture("--logs", "kept", logs="\r\n".join(lines))
    assert [
        (r["Timestamp"][11:23], r["ServiceName"], r["Body"]) for r in rows(tmp_path / "incident", "logs")
    ] == [
        ("14:01:00.000", "logs", lines[3]),
        ("14:02:00.500", "web", "second"),
        ("14:02:00.500", "web", "  at Main.run"),
        ("14:03:00.123", "cart", "third\n?"),
        ("14:29:00.250", "logs", "last"),
    ]
    for note in (
        "kept/notes.txt",
        "logs, line 5",
        "later than --to: 1",
        "another namespace: 1",
        "no objects",
    ):
        assert note in told


def test_a_time_with_no_zone_is_not_guessed(capture, invoke, tmp_path):
    assert "logs, line 1: 2025-03-01 15:10:00 has no zone" in capture(logs="2025-03-01 15:10:00 x", expect=2)
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]
    capture("--timezone", "Europe/Berlin", logs="2025-03-01 15:10:00 x")
    assert rows(tmp_path / "incident", "logs")[0]["TimestampTime"] == "2025-03-01 14:10:00"
    assert "ambiguous" in capture("--timezone", "Europe/Berlin", "--to", "2025-10-26 02:30", expect=2)
    assert "--to: '01/03/2025' is not a time" in capture("--to", "01/03/2025", expect=2)


def test_alerts_and_ranges_end_before_the_repair(capture, tmp_path):
    def alert(name, since, until):
        times = {"startsAt": f"2025-03-01T{since}:00Z", "endsAt": f"2025-03-01T{until}:00Z"}
        return {"status": "resolved", "labels": {"alertname": name}, **times}

    def matrix(labels, *minutes):
        return {"metric": labels, "values": [[1740837600 + 60 * minute, "1"] for minute in minutes]}

    webhook = {
        "alerts": [
            alert("Errors", "14:10", "15:47"),
            alert("Blip", "13:00", "14:05"),
            alert("REPAIR", "15:00", "15:47"),
        ]
    }
    ranged = {"data": {"result": [matrix({"alertname": "Slow", "alertstate": "firing"}, 20, 30, 40)]}}
    metrics = [matrix({"service": "../web"}, 30, 31), matrix({"pod": "REPAIR"}, 31)]
    capture(alerts=json.dumps(webhook) + json.dumps(ranged), metrics=metrics)
    snapshot = tmp_path / "incident/snapshot"
    assert [
        (path.name[21:26], [one["labels"]["alertname"] for one in read_json(path)])
        for path in sorted(snapshot.glob("alerts/alerts_at_*"))
    ] == [
        ("14-00", ["Blip"]),
        ("14-05", []),
        ("14-10", ["Errors"]),
        ("14-20", ["Errors", "Slow"]),
        ("14-30", ["Errors", "Slow"]),
    ]
    assert len((snapshot / "metrics/service_.._web_raw.tsv").read_text().splitlines()) == 2
    assert not any(word in every_byte(snapshot) for word in ("REPAIR", "15:47"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"after": "a: b"}, "cannot read after as manifests: it holds something that has no kind"),
        ({"after": [config("a", "1"), config("a", "2")]}, "a second, different shop/ConfigMap/a"),
        ({"metrics": {"status": "error", "error": "too many samples"}}, "too many samples"),
        ({"traces": {"spans": []}}, "its form is unknown. It must be the JSON of OTLP"),
        ({"alerts": ""}, "it is empty"),
        ({"logs": "2024-03-01T14:10:00Z x"}, "before --from: 1"),
    ],
)
def test_a_bad_file_is_named_and_leaves_no_folder(capture, tmp_path, files, message):
    assert message in capture(expect=2, **files)
    assert [path.name for path in tmp_path.iterdir()] == list(files)
