import json
import os
import ssl
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import psutil
import pytest

from kubedrill.cluster.embedded import layout
from kubedrill.cluster.embedded.state import State
from kubedrill.cluster.images.catalogue import reference
from kubedrill.cluster.kind.provider import lift_kindnets_limits
from kubedrill.formats.entity import Entity
from tests.live.kept.conftest import host_state
from tests.support import eventually, kubedrill
from tests.support.conformance import Conformance
from tests.support.pods import await_phase, create_namespace, create_pod


@pytest.fixture(scope="module")
def processes(cluster):
    keeper = psutil.Process(int(State(cluster.kubeconfig.parent).lock.read_text()))
    return lambda name: [child for child in keeper.children(recursive=True) if _name(child) == name]


def _name(process):
    try:
        return process.name()
    except psutil.NoSuchProcess:
        return None


@pytest.fixture(scope="module")
def sleeper(kube, kubectl):
    create_namespace(kube, "probe")
    create_pod(kube, "probe", "sleeper", "import time; time.sleep(999)", node="node-2")
    await_phase(kube, "probe", "sleeper", "Running")
    return lambda code: kubectl("exec", "-n", "probe", "sleeper", "--", "python", "-c", code).strip()


def test_the_host_is_left_alone(cluster, host_before):
    assert host_state() == host_before


def test_status_and_kubeconfig_describe_the_running_cluster(cluster):
    assert "node-1 (Ready), node-2 (Ready)" in kubedrill("cluster", "status").stdout
    assert kubedrill("cluster", "kubeconfig").stdout == f"{cluster.kubeconfig}\n"
    assert str(cluster.kubeconfig) in kubedrill("cluster", "up").stdout


def test_doctor_finds_nothing_missing():
    assert "missing" not in kubedrill("doctor").stdout


def test_credentials_are_for_the_user_alone(cluster):
    files = [cluster.kubeconfig, *cluster.kubeconfig.parent.glob("pki/*")]
    assert len(files) > 10
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}


def test_the_api_is_on_loopback_and_refuses_strangers(kube):
    port = int(kube.settings.host.rpartition(":")[2])
    listening = {
        c.laddr.ip for c in psutil.net_connections("tcp") if c.laddr.port == port and c.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}
    tls = ssl.create_default_context(cafile=kube.settings.ssl_ca_cert)
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    with pytest.raises(urllib.error.HTTPError, match="401"):
        opener.open(f"{kube.settings.host}/version")


@pytest.mark.parametrize("node", layout.NODES, ids=lambda node: node.name)
def test_the_kubelet_refuses_strangers(sleeper, node):
    code = (
        f"import http.client, ssl; c = http.client.HTTPSConnection('{node.address}', 10250, "
        "context=ssl._create_unverified_context()); c.request('GET', '/pods'); print(c.getresponse().status)"
    )
    assert sleeper(code) == "401"


def test_each_node_has_a_network_of_its_own_with_no_link_to_the_hosts(processes):
    kubelets = processes("kubelet")
    networks = {
        Path(f"/proc/{pid}/ns/net").stat().st_ino for pid in (os.getpid(), *(k.pid for k in kubelets))
    }
    assert len(networks) == 3
    for kubelet in kubelets:
        enter = [
            "nsenter",
            f"--net=/proc/{kubelet.pid}/ns/net",
            "ip",
            "-details",
            "-json",
            "link",
            "show",
            "up",
        ]
        links = json.loads(subprocess.run(enter, capture_output=True, check=True).stdout)
        # A veth has two ends, and the host's list of links did not change.
        assert {link["linkinfo"]["info_kind"] for link in links if link["ifname"] != "lo"} == {"veth"}


def test_dns_knows_services_and_nothing_else(sleeper):
    code = "import socket\ntry: print(socket.gethostbyname({!r}))\nexcept OSError as e: print(e.strerror)"
    assert sleeper(code.format("kubernetes.default")) == layout.API_SERVICE
    assert sleeper(code.format("db.invalid")) == "Name or service not known"


def test_monitoring_and_dns_are_on_the_first_node(kube):
    pods = [*kube.items("Pod", "shop-monitoring"), *kube.items("Pod", "kube-system")]
    assert [pod["spec"]["nodeName"] for pod in pods] == ["node-1"] * 4


class TestConformance(Conformance):
    @pytest.fixture
    def stored_notes(self, cluster):
        return lambda: len(list(cluster.kubeconfig.parent.glob("nodes/*/lib/volumes/*/note")))


def test_an_addon_outlives_a_request_that_fails(cluster, kube):
    create_namespace(kube, "refused")
    claim = {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": "data", "namespace": "refused"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}},
    }
    unanswered = {
        "name": "volumes.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"namespace": "refused", "name": "absent"}},
        "rules": [
            {
                "apiGroups": [""],
                "apiVersions": ["v1"],
                "operations": ["CREATE"],
                "resources": ["persistentvolumes"],
            }
        ],
        "matchConditions": [
            {"name": "ours", "expression": "object.spec.?claimRef.namespace == optional.of('refused')"}
        ],
    }
    webhook = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "unanswered"},
        "webhooks": [unanswered],
    }
    log = Path(State(cluster.kubeconfig.parent).settings().logs, "volumes.log")
    kube.create(webhook)
    try:
        kube.create(claim)
        volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
        create_pod(kube, "refused", "writer", "pass", spec={"volumes": volumes})
        eventually(lambda: log.exists() and "volumes.example.com" in log.read_text())
    finally:
        kube.delete(Entity.of(webhook))
    await_phase(kube, "refused", "writer", "Succeeded")
    kube.delete(Entity("cluster", "Namespace", "refused"))


def test_a_daemon_set_in_the_shape_of_kindnets_loses_its_limits(kube):
    """kind's own node image is out of reach, and the one that stands in for it has no kindnet."""
    labels, amounts = {"app": "kindnet"}, {"cpu": "100m", "memory": "50Mi"}
    container = {"name": "kindnet-cni", "image": reference("infra/pause")}
    pod = {"containers": [container | {"resources": {"requests": amounts, "limits": amounts}}]}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    pod["terminationGracePeriodSeconds"], metadata = 0, {"name": "kindnet", "namespace": "kube-system"}
    made = kube.create({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": metadata, "spec": spec})
    try:
        lift_kindnets_limits(kube)
        pods = [
            one
            for one in kube.items("Pod", "kube-system", "app=kindnet")
            if "deletionTimestamp" not in one["metadata"]
        ]
        assert [one["spec"]["containers"][0]["resources"] for one in pods] == [{"requests": amounts}] * 2
    finally:
        kube.delete(Entity.of(made))
