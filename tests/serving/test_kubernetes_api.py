"""Real kubectl and the Python client, over a recorded incident. A live test compares with a cluster."""

import json
import re
import subprocess
import time
from datetime import datetime

import pytest
from kubernetes import client, config, dynamic, watch

from kubedrill.formats.snapshot import MACHINERY_WORDS
from kubedrill.serving.kubernetes_api.printers.cells import duration
from kubedrill.serving.kubernetes_api.selectors import label_tests
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal
from tests.support import rows

pytestmark = pytest.mark.sandbox


@pytest.fixture
def api(served):
    with config.new_client_from_config_dict(served.kubeconfig, persist_config=False) as made:
        yield made


@pytest.fixture
def stuck(served):
    return served.page[0]["labels"]["deployment"]


def test_the_fault_can_be_found_from_the_page(kubectl, stuck):
    (pod,) = kubectl(
        f"get pods -l app={stuck} --field-selector status.phase=Pending --no-headers"
    ).splitlines()
    name, ready, status, *_ = pod.split()
    assert (ready, status in ("ErrImagePull", "ImagePullBackOff")) == ("0/1", True)
    assert re.search(r"Warning +Failed +\d+s.*not found", kubectl(f"describe pod {name}"))
    assert "is waiting to start" in kubectl(f"logs {name}")
    assert re.findall(r"(?m)^\d+", kubectl(f"rollout history deploy/{stuck}"))[-2:] == ["1", "2"]
    assert re.fullmatch(rf"{stuck}-\S+ +\d+m +\d+Mi *\n", kubectl(f"top pods -l app={stuck} --no-headers"))
    assert re.search(rf"{stuck} +10\.[\d.]+:8080 ", kubectl(f"get endpoints {stuck}"))


def test_every_time_moves_by_the_same_amount(kubectl, served, incident):
    def seconds(text):
        return datetime.fromisoformat(text[:19].replace(" ", "T") + "Z").timestamp()

    recorded = json.loads(rows(incident, "events")[0]["Body"])["object"]
    shown = json.loads(kubectl(f"get event {recorded['metadata']['name']} -o json"))
    line = [row for row in rows(incident, "logs") if row["ServiceName"] == "cart"][-1]
    stamp, text = kubectl("logs deploy/cart --tail 1 --timestamps").split(" ", 1)
    assert json.loads(text)["message"] == line["Body"]
    assert seconds(stamp) - seconds(line["Timestamp"]) == served.clock.offset > 0
    assert seconds(shown["firstTimestamp"]) - seconds(recorded["firstTimestamp"]) == served.clock.offset
    assert 0 < served.clock.capture - seconds(served.page[0]["activeAt"]) < 60
    assert served.clock.capture <= time.time()


def test_since_counts_back_from_the_capture_an_hour_later(kubectl, served, monkeypatch):
    whole, recent = kubectl("logs deploy/cart"), kubectl("logs deploy/cart --since 5s")
    assert 0 < len(recent) < len(whole) / 3
    assert whole.endswith(recent)
    assert kubectl("logs deploy/cart --limit-bytes 9") == whole[:9]
    now = int(served.clock.capture) + 3600
    monkeypatch.setattr(time, "time_ns", lambda: int((served.clock.capture + 3600) * 10**9))
    assert kubectl("logs deploy/cart --since 5s") == recent
    by_time = kubectl(
        f"logs deploy/cart --since-time {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(now - 5))}"
    )
    assert by_time.endswith(recent)
    assert len(by_time) < len(whole) / 3


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("delete deploy cart", 'cannot delete resource "deployments" in API group "apps"'),
        ("apply -f -", 'cannot create resource "configmaps"'),
        ("exec deploy/cart -- true", 'resource "pods/exec"'),
        ("get pods -n kube-system", 'cannot list resource "pods"'),
        ("get clusterroles", "at the cluster scope"),
        ("get pods --token wrong", "You must be logged in"),
        ("get pod absent", 'pods "absent" not found'),
        ("get pods --field-selector spec.colour=red", "field label not supported: spec.colour"),
        ("logs deploy/cart --previous", "previous terminated container"),
    ],
)
def test_what_is_refused_says_why(kubectl, line, complaint):
    done = kubectl.run(line, '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "more"}}')
    assert done.returncode == 1
    assert complaint in done.stderr


def test_the_account_can_ask_what_it_may_do(kubectl):
    asked = ["list pods", "get pods --subresource log", "delete pods", "list pods -n kube-system"]
    assert kubectl.each([f"auth can-i {what}" for what in asked]) == ["yes\n", "yes\n", "no\n", "no\n"]
    assert "on-call" in kubectl("auth whoami")


def test_all_can_be_described_and_holds_nothing_of_the_machinery(kubectl):
    done = kubectl.run(f"describe {(kinds := 'all,secrets,cm,ep,netpol,quota,pvc,pv,sc,nodes,ns')}")
    assert done.returncode == 0, done.stderr
    said = "".join(kubectl.each([f"get {kinds} -o yaml", "api-resources", "config view", "version"])).lower()
    assert [word for word in MACHINERY_WORDS if word in said] == []


def test_the_python_client_pages_watches_and_reads_logs(api, served, tmp_path):
    core, namespace = client.CoreV1Api(api), served.namespace
    names = [pod.metadata.name for pod in core.list_namespaced_pod(namespace).items]
    first = core.list_pod_for_all_namespaces(limit=4)
    rest = core.list_pod_for_all_namespaces(_continue=first.metadata._continue)
    assert (len(first.items), [pod.metadata.name for pod in first.items + rest.items]) == (4, names)
    watched = watch.Watch().stream(core.list_namespaced_pod, namespace, timeout_seconds=1)
    assert [event["object"].metadata.name for event in watched] == names
    assert "GET /" in core.read_namespaced_pod_log(next(n for n in names if n.startswith("cart-")), namespace)
    found = dynamic.DynamicClient(api, cache_file=str(tmp_path / "discovery")).resources
    assert found.get(api_version="apps/v1", kind="Deployment").get("cart", namespace).spec.replicas == 1
    assert client.VersionApi(api).get_code().minor == "34"


def test_a_watch_stays_open_until_its_client_leaves(kubectl):
    with subprocess.Popen(
        [*kubectl.command, "get", "deploy", "cart", "-w"], stdout=subprocess.PIPE
    ) as process:
        assert [process.stdout.readline().split()[0] for _ in range(2)] == [b"NAME", b"cart"]
        assert "cart" in kubectl("get deploy")
        assert process.poll() is None
        process.kill()


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        *(
            (one, True)
            for one in ("", "a=1", "a==1, b", "c!=1", "a in (2, 1),!c", "c notin (1)", "a>0", "b=")
        ),
        *(
            (one, False)
            for one in ("a=2", "a!=1", "c", "!a", "c in (1)", "a notin (1,2)", "a<1", "b>0", "c=")
        ),
    ],
)
def test_label_selectors(selector, matches):
    assert (
        all(test({"metadata": {"labels": {"a": "1", "b": ""}}}) for test in label_tests(selector)) == matches
    )


@pytest.mark.parametrize("selector", ["a in 1", "a=1,", "=1", "a>x", "a b"])
def test_a_malformed_selector_is_refused(selector):
    with pytest.raises(ApiRefusal, match="unable to parse"):
        label_tests(selector)


def test_ages_are_spelled_as_kubernetes_does():
    hour, day = 3600, 86400
    spelled = {
        -2: "<invalid>",
        -1: "0s",
        119: "119s",
        120: "2m",
        599: "9m59s",
        659: "10m",
        3 * hour - 1: "179m",
    }
    spelled |= {7 * hour + 60: "7h1m", 47 * hour + 60: "47h", 2 * day + hour: "2d1h", 729 * day: "729d"}
    spelled |= {731 * day: "2y1d", 3000 * day: "8y"}
    assert {seconds: duration(seconds) for seconds in spelled} == spelled
