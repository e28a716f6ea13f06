"""A namespace that is deployed and broken with plain kubectl, and captured as the docs say."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import yaml

from kubedrill.capture.live.logs import read_logs
from kubedrill.capture.own import Scope
from kubedrill.cluster import clients
from kubedrill.cluster.monitoring import Monitor, paging
from kubedrill.cluster.waiting import ticks
from kubedrill.drills import api_proxy
from kubedrill.drills.api_view import Forward
from kubedrill.drills.interference import Interference
from tests.support import CHECKOUT, eventually, kubedrill, read_json, rows
from tests.support.exports import every_byte
from tests.support.runs import answering

TEAM = "store-bcdfgh"  # Of a form that the cluster's Prometheus watches.
FILES = CHECKOUT / "tests/data/team"
EXPORTED = "deploy,rs,pods,cm,secret,routes,events"
MANY = 501
pytestmark = pytest.mark.usefixtures("plays")


class Recording(list):
    """Stands where a drill's view and log do, and so sees each request that reaches the API."""

    def route(self, request):
        return Forward(f"{request.path}?{urlencode(request.fields)}")

    def check_selector(self, *_):
        pass

    def note(self, method, target, *_):
        self.append((method, target))


@contextmanager
def forwarded(cluster):
    command = ["port-forward", "-n", "shop-monitoring", "service/prometheus", ":9090"]
    with subprocess.Popen(
        [clients.kubectl(), "--kubeconfig", cluster.kubeconfig, *command], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield "http://" + re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.terminate()


def now():
    return datetime.now(UTC).isoformat()


@pytest.fixture(scope="module")
def incident(cluster, kube, kubectl, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")

    def team(*arguments, **options):
        return kubectl("-n", TEAM, *arguments, **options)

    def export(name):
        (folder / name).write_text(team("get", EXPORTED, "-o", "yaml", "--show-managed-fields"))

    def web_logs():
        return team("logs", "-l", "app=web", "--timestamps", "--prefix", "--tail=-1")

    def workers(value):
        team("patch", "configmap/settings", "-p", json.dumps({"data": {"WORKERS": value}}))
        team("rollout", "restart", "deployment/web")

    kubectl("apply", "-f", FILES / "platform.yaml")
    kubectl("wait", "--for", "condition=Established", "crd/routes.team.example")
    kubectl("create", "namespace", TEAM)
    try:
        team("apply", "-f", FILES / "app.yaml")
        team("create", "serviceaccount", "viewer")
        team("create", "rolebinding", "viewer", "--clusterrole", "view", "--serviceaccount", f"{TEAM}:viewer")
        for number in range(MANY):
            kube.call(
                "POST", f"/api/v1/namespaces/{TEAM}/endpoints", body={"metadata": {"name": f"e{number}"}}
            )
        team("rollout", "status", "deployment/web")
        export("before.yaml")
        time.sleep(2)  # Objects are dated to the second.
        start, began, opening = now(), time.monotonic(), time.time_ns()
        time.sleep(2)
        workers("four")
        eventually(lambda: [page["state"] for page in Monitor(kube, TEAM).pages()], ["firing"])

        asked, token = Recording(), team("create", "token", "viewer").strip()
        with (
            api_proxy.opened(kube, token, TEAM, asked, asked, Interference()) as kubeconfig,
            forwarded(cluster) as prometheus,
        ):
            (folder / "kubeconfig").write_text(yaml.safe_dump(kubeconfig))
            where = ["--context", "production", "--namespace", TEAM, "--prometheus", prometheus]
            window = ["--since", f"{time.monotonic() - began + 1:.0f}s", "--attach", CHECKOUT / "runbooks"]
            environment = os.environ | {"KUBECONFIG": str(folder / "kubeconfig")}
            done = kubedrill("capture", *where, *window, "--out", folder / "ours/live", env=environment)
        overtaken = Scope(TEAM, opening, opening + 1)  # As if the capture had taken all this time.
        listed = kube.items("Pod", TEAM)
        readings = [  # They span a back-off, so the run that was listed is dropped among them.
            "".join(row["Body"] for row in read_logs(kube, listed, overtaken)) for _ in ticks(8, 0.1)
        ]
        export("after.yaml")
        (folder / "alerts.json").write_text(json.dumps(Monitor(kube, TEAM).alerts()))
        logs = next(text for _ in ticks(120, 0.3) if "invalid literal" in (text := web_logs()))
        time.sleep(2)
        end = now()
        time.sleep(1)

        workers("57")
        team("rollout", "status", "deployment/web")
        export("late.yaml")
        (folder / "web.log").write_text(logs + web_logs())
        yield SimpleNamespace(
            folder=folder,
            asked=asked,
            notes=done.stderr,
            start=start,
            end=end,
            overtaken=(readings, overtaken.notes.lines()),
        )
    finally:
        kubectl("delete", "namespace", TEAM, "--wait=false")
        kubectl("delete", "-f", FILES / "platform.yaml", "--wait=false")


def scored(folder, name):
    kubedrill("label", folder / "ours" / name, "ConfigMap/settings")
    agent = f"cmd:grep -q 'invalid literal' otel_logs_raw.tsv && {answering(f'{TEAM}/ConfigMap/settings')}"
    kubedrill("eval", folder / "ours" / name, "--agent", agent, "--repeats", 1, "--out", folder / name)
    kubedrill("report", folder / name, "--out", folder / f"{name}.html")
    assert "labelled" in (folder / f"{name}.html").read_text()
    return [trial["result"]["score"] for trial in read_json(folder / name / "results.json")["trials"]]


def test_it_only_reads_and_says_what_it_could_not(incident):
    assert {method for method, _ in incident.asked} == {"GET"}
    assert any("continue=" in target for _, target in incident.asked)
    (forbidden,) = re.findall("note: forbidden: (.*)", incident.notes)
    assert {"Secret", "Node", "Role"} <= set(forbidden.split(", "))


def test_the_snapshot_has_every_source(incident):
    live = incident.folder / "ours/live"
    shown = [(json.loads(row["Body"]), row["LogAttributes"]) for row in rows(live, "objects")]
    kinds = [item["kind"] for item, _ in shown]
    assert [kinds.count(kind) for kind in ("Endpoints", "ReplicaSet", "Route")] == [MANY, 2, 1]
    assert {item["metadata"]["name"] for item, how in shown if "MODIFIED" in how} >= {"settings", "web"}
    assert any('"BackOff"' in row["Body"] for row in rows(live, "events"))
    assert sum("invalid literal" in row["Body"] for row in rows(live, "logs")) in (1, 2)
    (page,) = paging(read_json(next(live.glob("snapshot/alerts/*alerting_state*")))["data"]["alerts"])
    assert page["annotations"]["summary"] == "Deployment web has not finished rolling out"
    assert "kube_deployment_status_replicas" in (live / "snapshot/metrics/service_web_raw.tsv").read_text()
    assert (live / "snapshot/attachments/broken-rollout.md").exists()
    assert "Planted" not in every_byte(live)


def test_a_container_that_restarts_meanwhile_gives_its_new_run(incident):
    readings, notes = incident.overtaken
    assert [text for text in readings if "invalid literal" not in text] == []
    assert any("restarted during the capture" in note for note in notes)


def test_it_is_labelled_evaluated_and_reported(incident):
    assert scored(incident.folder, "live") == [1]


def test_rebuilt_from_files_after_its_repair_it_shows_nothing_of_that(incident):
    folder = incident.folder
    files = ["--before", "before.yaml", "--after", "after.yaml", "--after", "late.yaml"]
    files += ["--logs", "web.log", "--alerts", "alerts.json"]
    window = ["--from", incident.start, "--to", incident.end, "--namespace", TEAM]
    kubedrill("capture", *window, *files, "--out", "ours/past", cwd=folder)
    assert "starting 57 workers" in (folder / "web.log").read_text()
    shown = every_byte(folder / "ours/past/snapshot")
    assert 'WORKERS"":""four' in shown
    assert [
        text for text in ("starting 57", 'WORKERS"":""57', 'revision"":""3', "Planted") if text in shown
    ] == []
    assert scored(folder, "past") == [1]
