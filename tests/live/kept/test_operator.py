"""The resources, as someone with kubectl meets them: served from this machine, and then from the cluster."""

import os
import subprocess

import psutil
import pytest
import yaml

from kubedrill.cluster import manifests
from kubedrill.cluster.embedded.state import State
from kubedrill.formats.entity import Entity
from tests.support import CHECKOUT, KUBEDRILL, eventually, kubedrill, read_json, released
from tests.support.experiments import assert_played, chaos
from tests.support.in_cluster import InCluster, conditions, is_going


class TestServedFromThisMachine:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def operator(cls, cluster, tmp_path_factory):
        folder = tmp_path_factory.mktemp("served")
        with subprocess.Popen([KUBEDRILL, "operator", "--out", folder]) as process:
            yield folder
            process.terminate()
        assert process.returncode == 130

    def test_deleting_an_incident_removes_its_namespace(self, apply, reaches, kube, kubectl):
        apply("Incident", "unwanted", scenario="broken-rollout", seed=5)
        namespace = reaches("Incident", "unwanted", "Deploying")["namespace"]
        eventually(lambda: bool(kube.items("Pod", namespace)))
        kubectl("delete", "incident", "unwanted")
        assert is_going(kube, namespace)

    @pytest.fixture(scope="class")
    @classmethod
    def sickly(cls, apply, reaches, kube):
        """Takes a minute to be refused, during which the next tests run."""
        apply("Incident", "sickly", scenario="quota-exhaustion", seed=4, difficulty="easy", fixedNames=True)
        apply("Trial", "sickly-try", incident="sickly")
        kube.delete(Entity(reaches("Incident", "sickly", "Steady")["namespace"], "Service", "payment"))

    @pytest.mark.slow
    def test_a_cluster_wide_fault_waits_to_be_alone(self, sickly, apply, kube, kubectl):
        apply(
            "Incident",
            "wide",
            definition=(CHECKOUT / "tests/data/scenarios/dead-webhook.yaml").read_text(),
            seed=1,
        )
        waiting = "waiting for Incident sickly: this one's fault is cluster-wide"
        eventually(lambda: kube.get("Incident", "wide").get("status", {}).get("message"), waiting)
        kubectl("delete", "incident", "wide")

    @pytest.mark.slow
    def test_a_shop_that_was_never_healthy_is_refused_and_is_no_agents_zero(self, sickly, reaches):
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
    def test_a_bad_scenario_fails_with_its_reason(self, apply, reaches, name, spec, message):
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
    def test_the_schema_turns_a_bad_incident_away(self, apply, spec, message):
        assert message in apply("Incident", "rejected", succeeds=False, **spec)

    def test_the_schema_turns_a_drill_with_no_responder_away(self, apply):
        refusal = apply("Drill", "rejected", succeeds=False, scenario="broken-rollout", seed=1)
        assert "give one of agent, runbook and check" in refusal

    @pytest.mark.slow
    def test_an_applied_drill_is_graded_and_saved(self, apply, operator, reaches, kube):
        runbook = (CHECKOUT / "runbooks/network-policy-block.md").read_text()
        apply(
            "Drill", "rehearsal", scenario="network-policy-block", seed=6, difficulty="easy", runbook=runbook
        )
        status = reaches("Drill", "rehearsal", "Graded")
        assert (status["score"], status["repaired"]) == (1, True), status
        assert conditions(status) == dict.fromkeys(
            ["Ready", "Healthy", "Broken", "Recovered", "Soaked", "Restarted", "Intact", "Books"], "True"
        )
        assert read_json(operator / status["folder"] / "trial.json")["drill"]["steps"]
        assert is_going(kube, status["namespace"])
        eventually(lambda: kube.get("Drill", "rehearsal")["metadata"].get("finalizers"), None)


@pytest.mark.slow
def test_chaos_run_plays_an_exported_experiment(cluster, kube, tmp_path):
    kubedrill("export", "network-policy-block", "--seed", 2, "--out", tmp_path / "experiment.json")
    assert chaos(tmp_path, "validate").returncode == 0
    assert_played(tmp_path, chaos(tmp_path, "run"), kube)


def test_an_operator_from_the_released_manifests_plays_and_scores(kube, kubectl, apply, reaches, tmp_path):
    """Those have no Drills, and give the operator fewer rights. The next tests upgrade it."""
    kubectl("delete", "incidents,trials,drills", "--all")
    kubectl("delete", "crd", "drills.kubedrill.dev")
    kubectl(
        "apply",
        "--server-side",
        "--force-conflicts",
        "-f",
        "-",
        stdin=yaml.safe_dump_all(released.operator_manifests()),
    )
    manifests.await_ready(kube, "kubedrill-operator")
    apply("Incident", "old", scenario="quota-exhaustion", seed=8, difficulty="easy")
    apply("Trial", "old-try", incident="old")
    assert reaches("Trial", "old-try", "Scored")["score"] == 1
    assert "triage: mean score 1.00" in kubedrill("fetch", "--out", tmp_path).stdout
    kubectl("delete", "incident/old", "trial/old-try", "--timeout", "60s")


class TestServedFromTheCluster(InCluster):
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def operator(cls, cluster):
        assert "operator        installed" in kubedrill("cluster", "install", "--operator").stdout
        cls.keeper = int(State(cluster.kubeconfig.parent).lock.read_text())

    @pytest.fixture
    def fetch(self):
        return lambda folder: kubedrill("fetch", "--out", folder)

    @classmethod
    def kill(cls, kube, pod):
        children = psutil.Process(cls.keeper).children(recursive=True)
        (process,) = [
            c for c in children if "kubedrill.operator.service" in (c.as_dict(["cmdline"])["cmdline"] or [])
        ]
        process.kill()

    def test_it_refuses_a_drill(self, apply, reaches):
        apply("Drill", "inside", scenario="broken-rollout", seed=1, agent="cmd:true")
        assert "this operator holds no drills" in reaches("Drill", "inside", "Failed")["message"]

    @pytest.mark.slow
    def test_uninstall_leaves_only_what_was_not_ours(self, cluster, kube, kubectl, survivor, tmp_path):
        kubectl("create", "namespace", "shop-online")
        context = ["--context", yaml.safe_load(cluster.kubeconfig.read_text())["current-context"]]
        named = {"env": os.environ | {"KUBECONFIG": str(cluster.kubeconfig)}}
        assert "--discard-results" in kubedrill("cluster", "uninstall", *context, expect=2, **named).stderr
        kubedrill("cluster", "uninstall", *context, "--out", tmp_path, **named)

        assert (tmp_path / survivor["folder"] / "incident.json").exists()
        left = {namespace["metadata"]["name"] for namespace in kube.items("Namespace")}
        assert {name for name in left if name.startswith(("shop-", "kubedrill"))} == {"shop-online"}
        assert left >= {"default", "kube-node-lease", "kube-public", "kube-system"}
        assert kube.items("CustomResourceDefinition") == []
