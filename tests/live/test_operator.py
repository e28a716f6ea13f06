"""The resources, as someone with kubectl meets them."""

import json
import subprocess

import pytest

from kubedrill.formats.entity import Entity
from tests.support import KUBEDRILL, eventually, read_json


@pytest.fixture(scope="module")
def out(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with subprocess.Popen([KUBEDRILL, "operator", "--out", folder]) as operator:
        yield folder
        operator.terminate()
    assert operator.returncode == 130


@pytest.fixture(scope="module")
def apply(kubectl):
    def run(kind, name, succeeds=True, **spec):
        resource = {"apiVersion": "kubedrill.dev/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}
        return kubectl("apply", "-f", "-", stdin=json.dumps(resource), succeeds=succeeds)

    return run


@pytest.fixture(scope="module")
def reaches(kube):
    def wait(kind, name, phase):
        eventually(lambda: kube.get(kind, name).get("status", {}).get("phase"), phase, 300)
        return kube.get(kind, name)["status"]

    return wait


def conditions(status):
    return {condition["type"]: condition["status"] for condition in status["conditions"]}


def test_applied_resources_yield_an_incident_and_a_score(out, apply, reaches, kube, kubectl):
    apply("Trial", "first-try", incident="first")
    reaches("Trial", "first-try", "Pending")
    apply("Incident", "first", scenario="broken-rollout", seed=3)
    trial, incident = reaches("Trial", "first-try", "Scored"), reaches("Incident", "first", "Certified")

    assert conditions(incident) == dict.fromkeys(
        ["Ready", "Healthy", "Broken", "Caused", "Evident", "Clean"], "True"
    )
    assert read_json(out / incident["folder"] / "incident.json")["seed"] == 3
    assert read_json(out / trial["folder"] / "trial.json")["result"]["score"] == trial["score"] == 1
    assert kubectl("get", "incident", "first").split()[6:11] == [
        "first",
        "broken-rollout",
        "3",
        "Certified",
        incident["namespace"],
    ]
    assert kubectl("get", "trial", "first-try").split()[7:13] == [
        "first-try",
        "first",
        "triage",
        "1",
        "Scored",
        "1",
    ]
    eventually(lambda: kube.get("Namespace", incident["namespace"]), None)


def test_a_shop_that_was_never_healthy_is_refused_and_is_no_agents_zero(out, apply, reaches, kube):
    apply("Incident", "sickly", scenario="quota-exhaustion", seed=4)
    apply("Trial", "sickly-try", incident="sickly")
    kube.delete(Entity(reaches("Incident", "sickly", "Steady")["namespace"], "Service", "payment"))

    assert conditions(reaches("Incident", "sickly", "Refused")) == {"Ready": "False", "Healthy": "False"}
    trial = reaches("Trial", "sickly-try", "Failed")
    assert "not certified" in trial["message"]
    assert "score" not in trial


@pytest.mark.parametrize(
    ("name", "spec", "message"),
    [
        ("unknown", {"scenario": "no-such"}, "unknown scenario 'no-such'"),
        ("invalid", {"definition": "version: 1\nnam: x"}, "nam: unknown field"),
    ],
)
def test_a_bad_scenario_fails_with_its_reason(out, apply, reaches, name, spec, message):
    apply("Incident", name, seed=1, **spec)
    assert message in reaches("Incident", name, "Failed")["message"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"scenario": "broken-rollout"}, "spec.seed: Required"),
        ({"seed": 1}, "give either scenario or definition"),
        ({"seed": 1, "scenario": "/etc/scenario.yaml"}, "spec.scenario"),
    ],
)
def test_the_schema_turns_a_bad_incident_away(apply, spec, message):
    assert message in apply("Incident", "rejected", succeeds=False, **spec)
