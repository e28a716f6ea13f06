"""What commit b4c712b stored is played by this one. test_operator.py runs its operator's manifests."""

import pytest

from tests.support import by_scenario, kubedrill, read_json, released
from tests.support.experiments import assert_played, chaos


def chaos_run(folder):
    return folder, chaos(released.unpack(folder), "run")


def replay(folder):
    stored = by_scenario(released.unpack(folder) / "run")["network-policy-block"]
    kubedrill("generate", stored, "--out", folder / "again")
    return stored, by_scenario(folder / "again")["network-policy-block"]


@pytest.mark.outcome_of(play=chaos_run)
def test_chaos_run_plays_its_experiment(outcome, kube):
    assert_played(*outcome, kube)


@pytest.mark.outcome_of(play=replay)
def test_its_incident_is_replayed(outcome):
    stored, again = (read_json(folder / "incident.json") for folder in outcome)
    assert again["plan"] == stored["plan"]
    assert again["window"]["start"] > stored["window"]["end"]
    assert [part["passed"] for part in again["certificate"]] == [True] * 5
