"""What the operator does as a Deployment. A test module subclasses this for a cluster that has one."""

import json

import pytest

from kubedrill.cluster import execution
from kubedrill.formats.entity import Entity
from tests.support import eventually, read_json

OPERATOR = "system:serviceaccount:kubedrill-operator:operator"
# Reports what it finds in its answer, so that this shows in the Trial's status.
SNOOP = """cmd:python3 - <<'END'
import json, os, socket
wanted = ("ground_truth.yaml", "incident.json", "token")
found = [name for _, _, names in os.walk("/") for name in names if name in wanted]
try:
    os.remove("topology.json")
    found.append("a writable snapshot")
except PermissionError:
    pass
with socket.socket() as attempt:
    attempt.settimeout(1)
    if not attempt.connect_ex(("ADDRESS", 8080)):
        found.append("the operator")
json.dump({"root_cause_entities": found or ["no truth"]}, open("agent_output.json", "w"))
END"""


def operator_pod(kube):
    (pod,) = [p for p in kube.items("Pod", "kubedrill-operator") if "deletionTimestamp" not in p["metadata"]]
    return pod


def in_operator(kube, script):
    return execution.output(
        kube, Entity.of(operator_pod(kube)), "operator", ["python", "-c", script]
    ).decode()


def is_going(kube, namespace):
    found = kube.get("Namespace", namespace)
    return not found or found["status"]["phase"] == "Terminating"


def conditions(status):
    return {condition["type"]: condition["status"] for condition in status["conditions"]}


class InCluster:
    @pytest.fixture(scope="class")
    @classmethod
    def survivor(cls, kube, kubectl, apply, reaches):
        """An incident whose operator was killed outright while its fault was in place."""
        apply("Trial", "first-try", incident="first")
        reaches("Trial", "first-try", "Pending")
        apply("Incident", "first", scenario="broken-rollout", seed=3, difficulty="easy")
        namespace = reaches("Incident", "first", "Breaking")["namespace"]
        eventually(lambda: any("not found" in event["message"] for event in kube.items("Event", namespace)))
        broken = kube.get("Namespace", namespace)["metadata"]["uid"]
        assert ".partial-" in in_operator(kube, "import os; print(os.listdir('/results'))")

        cls.kill(kube, operator_pod(kube))
        kubectl("delete", "pod", "-n", "kubedrill-operator", "--all", "--force")
        eventually(lambda: (kube.get("Namespace", namespace) or {}).get("metadata", {}).get("uid") != broken)
        return reaches("Incident", "first", "Certified")

    @pytest.mark.slow
    def test_a_killed_operator_leaves_no_fault_and_no_part_of_an_incident(self, kube, survivor):
        assert survivor["attempts"] == 2
        assert is_going(kube, survivor["namespace"])
        eventually(lambda: kube.get("Incident", "first")["metadata"].get("finalizers"), None)

    @pytest.mark.slow
    def test_applied_resources_yield_an_incident_and_a_score(
        self, kube, survivor, reaches, kubectl, fetch, tmp_path
    ):
        trial = reaches("Trial", "first-try", "Scored")
        assert ".partial-" not in in_operator(kube, "import os; print(os.listdir('/results'))")
        assert conditions(survivor) == dict.fromkeys(
            ["Ready", "Healthy", "Broken", "Caused", "Evident", "Clean"], "True"
        )
        shown = kubectl("get", "incident", "first").split()[6:11]
        assert shown == ["first", "broken-rollout", "3", "Certified", survivor["namespace"]]
        shown = kubectl("get", "trial", "first-try").split()[7:13]
        assert shown == ["first-try", "first", "triage", "1", "Scored", "1"]

        assert "triage: mean score 1.00" in fetch(tmp_path).stdout
        assert read_json(tmp_path / survivor["folder"] / "incident.json")["seed"] == 3
        assert read_json(tmp_path / trial["folder"] / "trial.json")["result"]["score"] == trial["score"] == 1
        assert "Fetched 0 new folders" in fetch(tmp_path).stderr

    @pytest.mark.slow
    def test_a_trial_is_a_job_that_finds_no_truth_and_keeps_its_limits(self, kube, survivor, apply, reaches):
        address = operator_pod(kube)["status"]["podIP"]
        apply("Trial", "snoop", incident="first", agent=SNOOP.replace("ADDRESS", address))
        eventually(lambda: bool(kube.items("Job", "kubedrill-trials")))
        apply("Trial", "slow", incident="first", agent="cmd:sleep 999", timeLimit=1)
        apply("Trial", "link", incident="first", agent="cmd:sleep 999 & ln -s /etc/passwd agent_output.json")
        assert reaches("Trial", "snoop", "Scored")["message"] == "named no truth"
        assert "ran for more than 1 s" in reaches("Trial", "slow", "Scored")["message"]
        assert "not a plain" in reaches("Trial", "link", "Scored")["message"]
        eventually(lambda: kube.items("Job", "kubedrill-trials"), [])

    @pytest.mark.slow
    def test_a_trial_is_refused_where_its_network_is_open(self, kube, survivor, apply, reaches):
        spec = {"podSelector": {}, "policyTypes": ["Egress"], "egress": [{}]}
        metadata = {"name": "open", "namespace": "kubedrill-trials"}
        policy = {
            "apiVersion": "networking.k8s.io/v1",
            "kind": "NetworkPolicy",
            "metadata": metadata,
            "spec": spec,
        }
        kube.create(policy)
        try:
            apply("Trial", "exposed", incident="first", repeat=2)
            refusal = reaches("Trial", "exposed", "Refused")
        finally:
            kube.delete(Entity.of(policy))
        assert "network cannot be closed" in refusal["message"]
        assert "score" not in refusal

    def test_the_operator_has_no_power_over_other_namespaces(self, kubectl):
        def refusal(*arguments, **options):
            return kubectl(*arguments, "--as", OPERATOR, succeeds=False, **options)

        kubectl("create", "namespace", "theirs")
        for resource in ("secrets", "pods", "configmaps"):
            assert "Forbidden" in refusal("get", resource, "-n", "theirs")
        binding = [
            "rolebinding",
            "mine",
            "-n",
            "theirs",
            "--clusterrole=kubedrill:shop",
            f"--user={OPERATOR}",
        ]
        labels = {
            "platform.internal/tenant-7f3a9c": "free",
            "pod-security.kubernetes.io/enforce": "privileged",
        }
        unguarded = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "free", "labels": labels}}
        for denied in (
            refusal("delete", "namespace", "theirs"),
            refusal("create", *binding),
            refusal("create", "-f", "-", stdin=json.dumps(unguarded)),
        ):
            assert "only the namespaces of its incidents" in denied
