"""`--tools cluster` and `serve`, on played and on captured incidents."""

import json
import os
import shlex
import signal
import subprocess

import psutil
import pytest

from kubedrill.capture.logs import line_row
from kubedrill.capture.recorder import Container, Sighting
from kubedrill.capture.redaction import Redactor
from kubedrill.capture.writer import Material, write_material
from kubedrill.formats.cluster_record import ClusterRecord
from kubedrill.formats.snapshot import NANO
from kubedrill.formats.trial import trials_in
from kubedrill.serving.clock import nanoseconds
from tests.support import KUBEDRILL, eventually, released
from tests.support.runs import scripted
from tests.support.serving import Kubectl, served_to_kubectl

pytestmark = pytest.mark.sandbox

START = nanoseconds("2025-03-01 14:00:00")
END = START + 6 * 3600 * NANO
AGENT = """cmd:grep -c 'RolloutStuck: Deployment'; ls; curl -s -o /dev/null -w '%%{http_code}\\n' %s
stuck=$(promql 'ALERTS{alertstate="firing"}' | grep -oP 'deployment="\\K[^"]+')
kubectl get deploy $stuck -o json | jq >agent_output.json \\
  '{contributing_factors: [{name: "\\(env.NAMESPACE)/Deployment/\\(.metadata.name)"}]}'"""


def written(folder, objects=(), logs=(), series=(), deleted=(), **more):
    seen = [Sighting(START, "ADDED", item) for item in (*objects, *deleted)]
    seen += [Sighting(END, "DELETED", item) for item in deleted]
    material = Material(list(logs), seen, [], [], list(series), None, [(END, [])], **more)
    write_material(folder, Redactor(list(objects), []).material(material), START, END)
    return folder


def manifest(kind, name, api_version="v1", **fields):
    return {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": {"name": name, "namespace": "team"},
        **fields,
    }


def line(second, text, source=Container("web-1", "main", "web")):  # noqa: B008
    return line_row(START + int(second * NANO), source, "team", {"message": text})


@pytest.mark.parametrize("sandbox", ["bubblewrap", pytest.param("docker", marks=pytest.mark.docker)])
def test_an_agent_is_scored_with_a_cluster_and_no_files(invoke, incident, tmp_path, request, sandbox):
    if sandbox == "docker":
        request.getfixturevalue("docker")
    with scripted() as own:
        options = ["--tools", "cluster", "--sandbox", sandbox, "--allow-host", own.url, "--jobs", 2]
        invoke("eval", incident, "--agent", AGENT % own.url, *options, "--repeats", 2, "--out", "run")
    assert [trial.result.score for trial in trials_in(tmp_path / "run")] == [1, 1]
    # The stand-in takes no GET, and says so itself. The sandbox's proxy would say 403.
    printed = {path.read_text() for path in tmp_path.glob("run/trials/*/transcript.txt")}
    assert printed == {"1\nkubeconfig\npage.json\n501\n"}


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_serve_gives_a_person_a_captured_incident_and_leaves_no_process(tmp_path, ending):
    captured = released.unpack(tmp_path) / "captured"
    command = [KUBEDRILL, "serve", captured, "--write-kubeconfig", tmp_path / "a b"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            given = dict(shlex.split(process.stdout.readline())[1].split("=") for _ in range(3))
            kubectl, children = (
                Kubectl(given["KUBECONFIG"], tmp_path / "cache"),
                psutil.Process(process.pid).children(),
            )
            assert kubectl("get cm cart-config -o jsonpath={.data.TIMEOUT_MS}") == "2"
            assert kubectl("logs -l app=cart --since 30m") == "ERROR call to catalog timed out after 2 ms\n"
            assert (given["NAMESPACE"], (tmp_path / "a b").stat().st_mode & 0o777) == ("shop", 0o600)
        finally:
            os.kill(process.pid, ending)
    (prometheus,) = children
    eventually(lambda: prometheus.is_running() and prometheus.status() != psutil.STATUS_ZOMBIE, False)
    if ending == signal.SIGTERM:
        assert (process.returncode, (tmp_path / "a b").exists()) == (0, False)


def test_serve_refuses_bad_input_and_overwrites_nothing(invoke, recorded, incident, tmp_path):
    (tmp_path / "config").write_text("mine")
    assert "exists already" in invoke("serve", incident, "--write-kubeconfig", "config", expect=2).err
    assert (tmp_path / "config").read_text() == "mine"
    assert "holds 3 incidents" in invoke("serve", "run", expect=2).err
    assert "is not a folder" in invoke("serve", "absent", expect=2).err
    assert "holds no snapshot" in invoke("serve", "run/trials", expect=2).err
    table = next(recorded.glob("incidents/*/snapshot/k8s_objects_raw.tsv"))
    table.write_text(table.read_text()[:-900])
    assert "cannot serve" in invoke("serve", table.parent, expect=2).err


def test_objects_that_a_team_exported_by_hand_are_served(tmp_path, prometheus):
    template = {
        "metadata": {"labels": {"tier": "web"}},
        "spec": {"containers": [{"name": "web", "image": "web:1"}]},
    }
    objects = [
        manifest(
            "Deployment",
            "web",
            "apps/v1",
            spec={"selector": {"matchLabels": {"tier": "web"}}, "template": template},
        ),
        manifest("Secret", "login", stringData={"password": "correct horse"}, data={"token": "YmF0dGVyeQ=="}),
        manifest("RetryPolicy", "eager", "mesh.example.com/v1alpha1", spec={"attempts": 9}),
        manifest("HorizontalPodAutoscaler", "web", "autoscaling/v1", spec={"maxReplicas": 3}),
    ]
    # Six hours, which is more than Prometheus takes at once by default. One series ends a minute early.
    times = range(START // NANO, END // NANO + 1, 15)
    series = [
        {
            "metric": {"__name__": "queue.length", "namespace": "team", "service": name},
            "values": [[at, "2"] for at in own],
        }
        for name, own in (("kept", times), ("lost", times[:-4]))
    ]
    logs = [line(1, "from any pod", Container("", "", "web")), line(2, "gone", Container("db-0", "db", "db"))]
    objects.append(manifest("Pod", "web-1", spec=template["spec"]))
    objects[-1]["metadata"]["labels"] = {"tier": "web", "app": "web"}
    logs.append(line(3, "replaced", Container("web-0", "web", "web")))
    with served_to_kubectl(written(tmp_path, objects, logs, series, [manifest("Pod", "web-0")])) as (
        served,
        kubectl,
    ):
        assert kubectl("get deploy --no-headers").split() == ["web", "0/1", "0", "0", "<unknown>"]
        assert kubectl.run("describe deploy,secret,retrypolicies").returncode == 0
        assert kubectl("get retrypolicies -o jsonpath={..attempts}") == "9"
        assert kubectl("get hpa -o name") == "horizontalpodautoscaler.autoscaling/web\n"
        assert kubectl("logs deploy/web") == "from any pod\n"
        assert (kubectl("get pods -o name"), kubectl("logs db-0")) == ("pod/db-0\npod/web-1\n", "gone\n")
        counts, present = (
            {
                one["metric"]["service"]: one["value"][1]
                for one in prometheus("query", served.prometheus_url, query=query)["result"]
            }
            for query in ("count_over_time(queue_length[1d])", "queue_length")
        )
    assert (counts, present) == ({"kept": "1441", "lost": "1437"}, {"kept": "2"})


def test_whole_lines_are_redacted_and_split_between_a_containers_lives(tmp_path):
    def moment(second):
        return f"2025-03-01T14:00:{second:02}Z"

    status = {
        "name": "main",
        "restartCount": 2,
        "state": {"running": {"startedAt": moment(20)}},
        "lastState": {"terminated": {"exitCode": 1, "startedAt": moment(10), "finishedAt": moment(20)}},
    }
    objects = [
        manifest(
            "Pod", "web-1", spec={"containers": [{"name": "main"}]}, status={"containerStatuses": [status]}
        ),
        manifest("Secret", "login", stringData={"password": "correct horse"}),
    ]
    texts = {2: "oldest", 10.1: '{"n":1,"dsn":"correct horse"}', 20.1: "dying", 20.9: "born", 21: "well"}
    event = manifest("Event", "early", message="could not log in with correct horse")
    written(
        tmp_path,
        objects,
        record=ClusterRecord(objects=[event]),
        output=[line(*pair) for pair in texts.items()],
    )
    assert not [path for path in tmp_path.glob("cluster/*") if "horse" in path.read_text()]
    with served_to_kubectl(tmp_path) as (_, kubectl):
        first, last = kubectl("logs web-1 --previous").splitlines()
        assert (json.loads(first)["n"], last, kubectl("logs web-1")) == (1, "dying", "born\nwell\n")
        assert "could not log in with <redacted:" in kubectl("get events")
