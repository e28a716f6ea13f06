"""The exporter's series, for objects that were recorded from a real cluster."""

import json
import re

import pytest
import yaml

from kubedrill.cluster import manifests
from kubedrill.formats.runbook.alerts import STANDARD
from monitoring import state_exporter
from monitoring.state_series import RESOURCES, _amount
from tests.support import CHECKOUT, by_scenario, rows


@pytest.fixture
def noted(recording, monkeypatch):
    monkeypatch.setattr(state_exporter, "lines", state_exporter.defaultdict(dict))
    monkeypatch.setattr(state_exporter, "OURS", re.compile(".*"))
    by_name, found = {kind.name: resource for resource, kind in RESOURCES.items()}, []
    for row in rows(by_scenario(recording)["broken-rollout"], "objects"):
        if resource := by_name.get((item := json.loads(row["Body"]))["kind"].lower()):
            state_exporter.note(resource, item, is_deleted=False)
            found.append((resource, item))
    return found


def test_a_stuck_rollout_shows_and_each_series_is_served_once(noted):
    text = "".join(state_exporter.exposition(for_pages=which) for which in (True, False))
    assert re.search(
        r'kube_pod_container_status_waiting_reason{.*reason="(ErrImagePull|ImagePullBackOff)"} 1', text
    )
    assert re.search(r"kube_deployment_status_replicas_unavailable{.*} 1", text)
    assert re.search(r'kube_resourcequota{.*resource="pods",type="used"} [1-9]', text)
    assert "# TYPE kube_pod_container_status_restarts_total counter" in text
    series = [line.rpartition(" ")[0] for line in text.splitlines() if not line.startswith("#")]
    assert len(series) == len(set(series))


def test_a_deleted_object_leaves_nothing(noted):
    for resource, item in noted:
        state_exporter.note(resource, item, is_deleted=True)
    assert "{" not in state_exporter.exposition(for_pages=False)


@pytest.mark.parametrize(
    ("quantity", "amount"), [("250m", 0.25), ("1Gi", 2**30), ("2k", 2000), ("1e3", 1000), ("1E", 1e18)]
)
def test_quantities(quantity, amount):
    assert _amount(quantity) == amount


def test_no_standard_alert_pages_and_runbooks_know_the_labels_of_each():
    (settings,) = (
        one
        for one in manifests.render("monitoring/monitoring.yaml", pinned=False)
        if one["kind"] == "ConfigMap"
    )
    (group,) = yaml.safe_load(settings["data"]["standard-alerts.yaml"])["groups"]
    assert {rule["labels"]["severity"] for rule in group["rules"]} == {"warning", "info"}
    for rule in group["rules"]:
        assert (
            set(re.findall(r"\$labels\.(\w+)", rule["annotations"]["summary"]))
            <= STANDARD[rule["alert"]].labels
        )


def test_the_exporter_and_prometheus_take_the_same_namespaces_for_ours():
    settings = (CHECKOUT / "manifests/monitoring/prometheus.yaml").read_text()
    assert re.findall("&ours (.+)", settings) == [state_exporter.OURS.pattern]
