"""A folder of runbooks that only diagnose, written for kube-prometheus's alerts."""

import pytest

from tests.support import CHECKOUT, drills, kubedrill, read_json


def rehearsed(folder):
    books = ["--runbook", CHECKOUT / "tests/data/runbooks/by-alert", "--read-only"]
    done = kubedrill("drill", "config-deleted", "--seed", 1, *drills.PLAIN, *books, "--out", folder)
    (trial,) = read_json(folder / "results.json")["trials"]
    return trial["drill"], done.stdout


@pytest.mark.outcome_of(play=rehearsed)
def test_a_standard_alert_picks_its_runbook_and_fills_it_in(outcome):
    drill, printed = outcome
    use, (_, searched, queried) = drill["runbook"], drill["steps"]
    assert (use["name"], use["alert"]) == ("KubeContainerWaiting.md", "KubeContainerWaiting")
    assert list(use["evidence"].values()) == [1]
    assert searched["remarks"] == ["`grep Evicted` found nothing"]
    assert 'job="kube-state-metrics"' in queried["output"]
    assert queried["remarks"] == ["a query returned no series"]
    assert "shows the evidence of ConfigMap/" in printed
