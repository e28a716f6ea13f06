import time

import pytest

from kubedrill.formats.snapshot import read_table
from kubedrill.serving.clock import ShiftedClock, nanoseconds

pytestmark = pytest.mark.sandbox

RATE = 'sum(rate(http_server_request_duration_seconds_count{service="gateway"}[5s]))'


def test_it_holds_every_sample_under_the_labels_of_a_drill(prometheus, incident, served):
    recorded = sum(1 for path in incident.glob("snapshot/metrics/*") for _ in read_table(path))
    found = prometheus("query", query='{job!=""}[1h]')["result"]
    assert sum(len(series["values"]) for series in found) == recorded
    labels = {
        series["metric"]["__name__"]: set(series["metric"]) - {"__name__", "job", "instance"}
        for series in found
    }
    assert labels["up"] == {"namespace", "pod", "service"}
    assert labels["kube_deployment_spec_replicas"] == {"namespace", "deployment"}
    assert labels["container_memory_working_set_bytes"] == {"namespace", "pod", "container"}
    assert labels["http_server_request_duration_seconds_bucket"] == labels["up"] | {
        "le",
        "http_response_status_code",
    }
    assert prometheus("label/namespace/values") == [served.namespace]
    assert prometheus("metadata")["http_server_request_duration_seconds"][0]["type"] == "histogram"


def test_now_is_the_capture_however_long_the_trial_lasts(prometheus, served):
    capture, later = served.clock.capture, time.time() + 3600
    (now,) = prometheus("query", query=RATE)["result"]
    assert now["value"][0] == pytest.approx(capture, abs=0.001)
    assert float(now["value"][1]) > 1
    for moment in (later, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(later))):
        assert prometheus("query", query=RATE, time=moment)["result"] == [now]
    for step in ("7", "1m"):
        (recent,) = prometheus("query_range", query=RATE, start=later - 300, end=later, step=step)["result"]
        assert recent["values"][-1] == now["value"]
    assert prometheus("series", start=later - 60, end=later, **{"match[]": "up"})
    ages = prometheus("query", query="time() - container_start_time_seconds")["result"]
    assert {0 < float(one["value"][1]) < 900 for one in ages} == {True}


def test_a_time_within_the_snapshot_is_left_alone(prometheus, served):
    moment = int(served.clock.capture) - 25
    assert prometheus("query", query=RATE, time=moment)["result"][0]["value"][0] == moment
    assert prometheus("query", query="ALERTS", time=moment)["result"] == []


def test_alerts_are_listed_and_are_series_that_end(prometheus, served):
    assert prometheus("alerts")["alerts"] == served.page
    ((rule,),) = [group["rules"] for group in prometheus("rules")["groups"]]
    assert (rule["name"], rule["state"], rule["alerts"]) == ("RolloutStuck", "firing", served.page)

    def states(query):
        return sorted(one["metric"]["alertstate"] for one in prometheus("query", query=query)["result"])

    assert (states("ALERTS"), states("ALERTS[5m]")) == (["firing"], ["firing", "pending"])


def test_a_bad_query_is_explained_and_nothing_can_be_written(prometheus):
    assert "parse error" in prometheus("query", query="sum(")[1]
    assert 'invalid parameter "time"' in prometheus("query", query="up", time="soon")[1]
    assert "step" in prometheus("query_range", query="up", start=1, end=2e9, step=0)[1]
    assert {prometheus(path)[0] for path in ("write", "status/flags", "admin/tsdb/snapshot")} == {403}


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("at 2025-03-01T23:59:30.123+02:00,", "at 2025-03-03T00:00:30.123+02:00,"),
        ("2025/03/01 14:00:00 [error]", "2025/03/02 14:01:00 [error]"),
        ("1:M 01 Mar 2025 14:00:00.5 * Ready", "1:M 02 Mar 2025 14:01:00.5 * Ready"),
        ("[01/Mar/2025:14:00:00 +0000]", "[02/Mar/2025:14:01:00 +0000]"),
        ("E0301 14:00:00.000001 1 a.go:3]", "E0302 14:01:00.000001 1 a.go:3]"),
        ('{"ts":1740837600.25,"ms":1740837600250}', '{"ts":1740924060.25,"ms":1740924060250}'),
        *((same, same) for same in ("order 1234567890", "1970-01-01T00:00:00Z", "2025-13-45 99:00:00")),
    ],
)
def test_times_within_a_line_move_too(printed, shown):
    assert ShiftedClock(86460, 0).line(printed, nanoseconds("2025-03-01 14:00:00")) == shown
