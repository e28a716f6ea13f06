"""Two drills at once, on a kind cluster that kubedrill did not create."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.kind.theirs import made_by_others
from tests.support import drills, eventually, kubedrill
from tests.support.responder import Responding, Shell

# Each has its cause, and a repair.
INCIDENTS = {
    ("broken-rollout", 2): ("deployment/checkout", "kubectl rollout undo deployment/checkout"),
    ("egress-forgets-dns", 1): (
        "networkpolicy/payment-egress",
        """kubectl patch networkpolicy payment-egress --type json -p '[{"op": "add", "path": "/spec/egress/-",
        "value": {"ports": [{"port": 53, "protocol": "UDP"}]}}]'""",
    ),
}
CONNECT = (
    "import socket, sys; socket.setdefaulttimeout(2); "
    "print(socket.socket().connect_ex((sys.argv[1], int(sys.argv[2]))) == 0)"
)


@pytest.fixture(scope="module")
def cluster(docker, node_image, tmp_path_factory):
    with made_by_others(docker, node_image, tmp_path_factory.mktemp("theirs"), workers=1) as theirs:
        yield theirs


@pytest.fixture(scope="module")
def opened(cluster, tmp_path_factory):
    additions = [word for name in ("registry", "enforcer", "volumes") for word in ("--add", name)]
    kubedrill("cluster", "install", "--context", cluster.name, *additions)
    where = ["--context", cluster.name, "--allow-drills", "--out", tmp_path_factory.mktemp("run")]

    def start(scenario, seed):
        return json.loads(
            kubedrill("on-call", "start", scenario, "--seed", seed, *drills.PLAIN, *where).stdout
        )

    with ThreadPoolExecutor() as pool:
        starts = [pool.submit(start, *incident) for incident in INCIDENTS]
    try:
        yield [started.result() for started in starts]
    finally:
        for page in (started.result() for started in starts if not started.exception()):
            if "score" not in page:
                kubedrill("on-call", "cancel", "--id", page["id"])


@pytest.fixture(scope="module")
def shells(opened, tmp_path_factory):
    return [Shell(page["env_file"], tmp_path_factory.mktemp("home")) for page in opened]


@pytest.fixture(scope="module")
def shell(shells):
    return shells[0]


class TestResponder(Responding):
    pass


def test_neither_sees_the_other(shells):
    kinds = "all,events,ns,pv,priorityclasses,validatingadmissionpolicies,validatingwebhookconfigurations"
    for one, other in (shells, reversed(shells)):
        seen = [
            one(f"kubectl get {kinds} -A -o yaml"),
            one("kubectl describe nodes; kubectl top pods -A"),
            one("""promql 'count by (copy) (label_replace(up, "copy", "$1", "namespace", "(.*)"))'"""),
            *(json.dumps(one.prometheus(path)) for path in ("alerts", "rules", "series?match[]=up")),
        ]
        assert [(one.namespace in text, other.namespace in text) for text in seen] == [(True, False)] * 6
        assert one(f"""promql 'count(up{{namespace="{other.namespace}"}})'""") == ""
        assert "Forbidden" in one(f"kubectl get pods -n {other.namespace}", succeeds=False)


def test_pods_reach_nothing_beyond_their_namespace(kube, shells):
    one, other = shells
    for namespace, app, reached in (
        (one.namespace, "gateway", True),
        (other.namespace, "gateway", False),
        ("kubedrill", "traffic", False),
        ("shop-monitoring", "prometheus", False),
    ):
        target = kube.items("Pod", namespace, f"app={app}")[0]
        address = (
            f"{target['status']['podIP']} {target['spec']['containers'][-1]['ports'][0]['containerPort']}"
        )
        assert one(f"kubectl exec deploy/cart -- python -c '{CONNECT}' {address}").strip() == str(reached)


@pytest.mark.parametrize("rule", [{}, {"to": [{"namespaceSelector": {}}]}, {"ports": [{"port": 8080}]}])
def test_no_policy_opens_the_fence(shell, rule):
    policy = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": "open"}}
    policy["spec"] = {"podSelector": {}, "policyTypes": ["Egress"], "egress": [rule]}
    assert "egress may be allowed only" in shell("kubectl create -f -", json.dumps(policy), succeeds=False)


def test_the_limits_stay(shell):
    for what in ("networkpolicy/tenant-boundary", "quota/tenant-ceiling"):
        assert "belongs to the platform" in shell(f"kubectl delete {what}", succeeds=False)
    patch = json.dumps({"spec": {"template": {"spec": {"priorityClassName": "production"}}}})
    assert "namespace's PriorityClasses" in shell(f"kubectl patch deploy/cart -p '{patch}'", succeeds=False)


def test_both_repairs_pass_and_nothing_is_left(kube, opened, shells):
    def finish(page, shell, answer):
        cause, repair = answer
        shell(repair)
        kubedrill("on-call", "cause", cause, "--id", page["id"])
        page |= json.loads(kubedrill("on-call", "finish", "--id", page["id"]).stdout)

    with ThreadPoolExecutor() as pool:
        list(pool.map(finish, opened, shells, INCIDENTS.values()))
    assert [(page["score"], page["repaired"]) for page in opened] == [(1, True)] * 2, opened

    kinds = ("Namespace", "ClusterRole", "PriorityClass", "ValidatingAdmissionPolicy")
    marks = ("on-call", *(shell.namespace for shell in shells))

    def left():
        names = (item["metadata"]["name"] for kind in kinds for item in kube.items(kind))
        return [name for name in names if any(mark in name for mark in marks)]

    eventually(left, [])


def test_a_cluster_that_gives_every_account_too_much_is_refused(cluster, kubectl, opened):
    kubectl("create", "clusterrolebinding", "lax", "--clusterrole=view", "--group=system:serviceaccounts")
    command = ["drill", "quota-exhaustion", "--check", "--context", cluster.name, "--allow-drills"]
    assert "any ServiceAccount may list pods" in kubedrill(*command, expect=2).stderr
