"""From a team's folder to plans. No cluster is involved."""

import base64
import gzip
import hashlib
import json
import random
import re
import shutil
import tarfile
from contextlib import suppress

import pytest
import yaml

from kubedrill.apps.application import Unfit
from kubedrill.apps.own.loading import load_app
from kubedrill.cluster.images.imported import folder_of
from kubedrill.cluster.images.store import Store
from kubedrill.cluster.images.tars import add_file
from kubedrill.formats import scenario
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Recipe
from kubedrill.planning.draws import draw
from kubedrill.planning.editor import merge
from tests.support.apps import NOTES, edited

NORMAL = Recipe(difficulty="normal")
IMAGE = "registry.internal/shop/toolbox:2.3.0"
MANIFESTS = f"""
kind: Service
apiVersion: v1
metadata: {{name: front, namespace: blog, uid: "1", resourceVersion: "2"}}
spec: {{type: NodePort, clusterIP: x, selector: {{run: front}}, ports: [{{port: 80, nodePort: 30080}}]}}
status: {{loadBalancer: {{}}}}
---
kind: Deployment
apiVersion: apps/v1
metadata: {{name: front, annotations: {{}}}}
spec:
  selector: {{matchLabels: {{run: front}}}}
  template:
    metadata: {{labels: {{run: front}}, creationTimestamp: null}}
    spec:
      nodeSelector: {{pool: web}}
      containers: [{{name: main, image: "{IMAGE}", env: [], envFrom: [{{secretRef: {{name: urls}}}}]}}]
---
kind: Secret
apiVersion: v1
metadata: {{name: urls}}
stringData: {{DB: "postgres://me:pw@db.blog.svc:5432/x", MAIL: "https://db.blog.example.com"}}
---
kind: Service
apiVersion: v1
metadata: {{name: db}}
spec: {{selector: {{run: db}}, ports: [{{port: 5432}}]}}
---
kind: StatefulSet
apiVersion: apps/v1
metadata: {{name: db}}
spec:
  selector: {{matchLabels: {{run: db}}}}
  template: {{metadata: {{labels: {{run: db}}}}, spec: {{containers: [{{name: db, image: "{IMAGE}"}}]}}}}
---
{{kind: Ingress, apiVersion: networking.k8s.io/v1, metadata: {{name: public}}}}
---
{{kind: Service, apiVersion: serving.knative.dev/v1, metadata: {{name: lambda}}}}
---
"""


@pytest.fixture
def blog(tmp_path):
    (tmp_path / "app.yaml").write_text("entry: {service: front}\njourneys: [get /]\n")
    (tmp_path / "all.yaml").write_text(MANIFESTS)
    return tmp_path


def drawn(folder, said=None):
    application = load_app(folder, said.append if said is not None else print)
    return application.instantiate(random.Random(1), Recipe(), whole=False)


def test_manifests_are_fitted_to_another_cluster(blog):
    application = drawn(blog, said := [])
    namespace, front, deployment, secret, *rest = application.objects
    name = namespace["metadata"]["name"]
    assert name.startswith("blog-env-")
    assert [item["kind"] for item in rest[:3]] == ["Service", "StatefulSet", "Ingress"]
    assert front["metadata"] == {"name": "front", "namespace": name}
    assert front["spec"] == {"selector": {"run": "front"}, "ports": [{"port": 80}]}
    assert deployment["spec"]["replicas"] == 1
    assert list(deployment["spec"]["template"]["spec"]) == ["containers"]
    assert {key: base64.b64decode(value).decode() for key, value in secret["data"].items()} == {
        "DB": f"postgres://me:pw@db.{name}.svc:5432/x",
        "MAIL": "https://db.blog.example.com",
    }
    assert application.traffic["journeys"] == [[{"request": "GET /"}]]
    assert "Service/lambda" in said[1]
    assert "Deployment/front" in said[0]


def test_calls_are_read_from_settings_unless_they_are_stated(blog):
    (call,) = drawn(blog).facts["calls"]
    assert (call["caller"], call["callee"], call["by"]) == ("front", "db", "tcp")
    edited(blog / "app.yaml", "journeys", "workloads: {front: {calls: []}}\njourneys")
    assert drawn(blog).facts["calls"] == []


def test_files_as_people_save_them_give_the_same_plan(blog):
    clean = drawn(blog)
    (blog / "app.yaml").write_text("entry: {service: ' Front', port: '80'}\nrules:\njourneys: ' /'\n")
    for path in blog.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    saved = drawn(blog)
    assert (saved.objects, saved.facts, saved.traffic, saved.stored) == (
        clean.objects,
        clean.facts,
        clean.traffic,
        clean.stored,
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("app.yaml", "front", "fromt", "no Service fromt. Did you mean front"),
        ("app.yaml", "front}", "front, port: 81}", "a port of front: 80"),
        ("app.yaml", "get /", "GET http://example.com/", "not a method and a path"),
        ("app.yaml", "journeys", "journey", "Did you mean journeys"),
        ("app.yaml", "journeys", "manifests: k8s\njourneys", "k8s does not exist"),
        ("app.yaml", "journeys", "workloads: {front: {calls: [bd]}}\njourneys", "workloads.front.calls"),
        ("all.yaml", "{name: urls}\n", "{name: urls, namespace: other}\n", "span blog and other"),
        ("all.yaml", "nodeSelector: {pool: web}", "hostNetwork: true", "Deployment/front uses hostNetwork"),
        ("all.yaml", "containers: [{name: main", "container: [{name: main", "'containers' is missing"),
        (
            "all.yaml",
            "{name: db}\nspec: {",
            "{name: front}\nspec: {",
            "two different versions of Service/front",
        ),
        ("all.yaml", "selector: {run: front}", "selector: {run: back}", "selects the pods of no workload"),
        ("all.yaml", "{name: urls}\n", "{name: {{ .Values.name }}}\n", "all.yaml is not YAML"),
        ("all.yaml", "env: []", "resources: {limits: {memory: lots}}", "lots"),
    ],
)
def test_a_mistake_is_named(blog, file, old, new, complaint):
    edited(blog / file, old, new)
    with pytest.raises(BadInput, match=complaint):
        drawn(blog)


def test_all_problems_are_told_at_once_with_their_files(blog):
    external = {"apiVersion": "external-secrets.io/v1", "kind": "ExternalSecret", "metadata": {"name": "x"}}
    (blog / "vault.yaml").write_text(yaml.safe_dump(external | {"spec": {"target": {"name": "from-vault"}}}))
    edited(
        blog / "all.yaml",
        "secretRef: {name: urls}}",
        "secretRef: {name: from-vault}}, {configMapRef: {name: c}}",
    )
    rules = [
        {"alert": "Wide", "expr": "up == 0"},
        {"alert": "Late", "expr": 'up{namespace="blog"}', "for": "5m"},
    ]
    (blog / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "g", "rules": rules}]}))
    edited(blog / "app.yaml", "front}", "fromt}\nrules: rules.yaml")
    with pytest.raises(BadInput) as raised:
        drawn(blog, said := [])
    for wanted in (
        "has 4 problems",
        "rules.yaml: Wide must select",
        "all.yaml: the pods of Deployment/front need the ConfigMap c, which",
        f"ExternalSecret/x in {blog / 'vault.yaml'} would make it",
        "app.yaml: entry.service: the manifests have no Service fromt",
    ):
        assert wanted in str(raised.value)
    assert "Late waits for 5m, so it cannot fire in the 45 s" in said[0]


def test_a_baseline_gains_what_scenarios_aim_at_only_where_it_lacks_it(blog):
    def named(kind):
        return [item["metadata"]["name"] for item in drawn(blog).objects if item["kind"] == kind]

    assert [len(named(kind)) for kind in ("ResourceQuota", "LimitRange", "NetworkPolicy")] == [1, 1, 2]
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "ours"}}
    (blog / "quota.yaml").write_text(yaml.safe_dump(quota | {"spec": {"hard": {"pods": "9"}}}))
    assert named("ResourceQuota") == ["ours"]


def test_autoscalers_and_budgets_are_kept(blog):
    scaler = {"scaleTargetRef": {"kind": "Deployment", "name": "front"}, "minReplicas": 2, "maxReplicas": 4}
    more = [
        ("autoscaling/v1", "HorizontalPodAutoscaler", scaler | {"targetCPUUtilizationPercentage": 60}),
        ("policy/v1", "PodDisruptionBudget", {"minAvailable": 1}),
    ]
    (blog / "more.yaml").write_text(
        yaml.safe_dump_all(
            {"apiVersion": v, "kind": k, "metadata": {"name": "front"}, "spec": s} for v, k, s in more
        )
    )
    found = {item["kind"]: item.get("spec") for item in drawn(blog).objects}
    assert (found["Deployment"]["replicas"], found["PodDisruptionBudget"]) == (2, {"minAvailable": 1})
    assert found["HorizontalPodAutoscaler"]["metrics"][0]["resource"]["target"]["averageUtilization"] == 60


def test_of_rendered_hooks_only_those_of_an_install_are_kept(blog):
    def hook(name, moment):
        metadata = {"name": name, "annotations": {"helm.sh/hook": moment}}
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}

    (blog / "hooks.yaml").write_text(
        yaml.safe_dump_all([hook("seed", "pre-install"), hook("wipe", "pre-delete")])
    )
    objects = drawn(blog, said := []).objects
    assert [item["metadata"]["name"] for item in objects if item["kind"] == "ConfigMap"] == ["seed"]
    assert any("ConfigMap/wipe" in line for line in said)


def test_a_dry_run_needs_no_images_and_speaks_in_sentences(blog, invoke):
    edited(blog / "all.yaml", IMAGE, "nowhere.example/blog:1")
    shown = invoke("generate", "--app", blog, "--dry-run", "--seed", 1).out
    assert "front calls db on port 5432, since its address is in Secret urls." in shown
    assert "  config-deleted: blog has no workload that reads a ConfigMap." in shown
    assert int(re.search(r"(\d+) incidents would be played", shown)[1]) >= 20
    assert [word for word in ("{{", "storefront", "selectattr") if word in shown] == []


def test_init_finds_the_entry_and_overwrites_nothing(blog, invoke):
    (blog / "app.yaml").unlink()
    invoke("init", "all.yaml", "--out", "drills/blog")
    written = yaml.safe_load((file := blog / "drills/blog/app.yaml").read_text())
    assert written == {"manifests": ["../../all.yaml"], "entry": {"service": "front"}, "journeys": ["GET /"]}
    assert drawn(file.parent).traffic["service"] == "front"
    assert "exists already" in invoke("init", "all.yaml", "--out", file.parent, expect=2).err
    assert "--values goes with a Helm chart" in invoke("init", "all.yaml", "-f", "v.yaml", expect=2).err


def test_rules_watch_one_incident(blog):
    rule = {"alert": "Slow", "expr": "latency{namespace='blog'} > 1", "labels": {"severity": "Critical"}}
    resource = {"kind": "PrometheusRule", "spec": {"groups": [{"name": "g", "rules": [rule]}]}}
    (blog / "rules.yaml").write_text(yaml.safe_dump(resource))
    edited(blog / "app.yaml", "journeys", "rules: rules.yaml\njourneys")
    application = drawn(blog)
    (aimed,), namespace = application.stored.rules, application.facts["namespace"]
    assert aimed["expr"] == f'latency{{namespace="{namespace}"}} > 1'
    assert (aimed["labels"]["severity"], aimed["labels"]["namespace"]) == ("page", namespace)
    edited(blog / "rules.yaml", "{namespace='blog'}", "")
    with pytest.raises(BadInput, match='Slow must select namespace="blog"'):
        drawn(blog)


def test_an_archives_image_is_served_under_a_name_of_ours(blog, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("KUBEDRILL_CACHE", str(tmp_path_factory.mktemp("cache")))
    parts = {"c.json": b"{}", "a/layer.tar": gzip.compress(b"files")}
    listed = [{"Config": "c.json", "Layers": ["a/layer.tar"], "RepoTags": ["hub.example/team/blog:latest"]}]
    with tarfile.open(blog / "blog.tar.gz", "w:gz") as tar:
        for name, content in (parts | {"manifest.json": json.dumps(listed).encode()}).items():
            add_file(tar, name, content)
    edited(blog / "all.yaml", IMAGE, "team/blog")
    edited(blog / "app.yaml", "journeys", "images: [blog.tar.gz]\njourneys")
    application = drawn(blog)
    store = Store(folder_of(application.stored.images))
    (tag,) = store.tags()
    assert tag == f"team/blog:{hashlib.sha256(b'{}').hexdigest()[-12:]}"
    assert application.facts["services"][0]["image"] == f"registry.internal/{store.path.name}/{tag}"
    assert {path.read_bytes() for path in store.blobs().values()} > set(parts.values())
    (blog / "blog.tar.gz").write_text("not a tar")
    with pytest.raises(BadInput, match="as `docker save` writes it"):
        drawn(blog)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("retry-storm", "written for the shop"),
        ("config-deleted", "blog has no workload that reads a ConfigMap"),
    ],
)
def test_a_scenario_that_fits_nothing_says_why(blog, name, reason):
    with pytest.raises(Unfit, match=reason):
        draw(scenario.find(name), 1, NORMAL, load_app(blog, print))


def test_even_a_bare_application_gets_decoys(blog):
    plan = draw(scenario.find("broken-rollout"), 1, NORMAL, load_app(blog, print)).plan
    assert plan.roots[0].change.entity.name in ("front", "db")
    assert len(plan.decoys) >= 5


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["retry-storm"], "retry-storm: skipped, it is written for the shop"),
        (["broken-rollout", "--context", "production"], "runs only on kind or the embedded cluster"),
    ],
)
def test_what_cannot_be_played_is_refused(blog, invoke, arguments, complaint):
    done = invoke("generate", *arguments, "--app", blog, "--out", blog / "out", expect=2)
    assert complaint in " ".join(done.err.split())


def test_a_volume_that_is_mounted_twice_stays_so():
    twice = [{"name": "files", "mountPath": path} for path in ("/a", "/b")]
    assert merge(twice, [{"name": "more"}]) == [*twice, {"name": "more"}]


@pytest.mark.sandbox
def test_most_scenarios_fit_the_example(tmp_path):
    app = load_app(shutil.copytree(NOTES, tmp_path / "notes"), print)
    plans = []
    for one in scenario.catalogue():
        with suppress(Unfit):
            plans += [draw(one, seed, NORMAL, app).plan for seed in (1, 2)]
    assert len(plans) >= 2 * 30
    assert min(len(plan.decoys) for plan in plans) >= 5
    assert {"web", "api", "stats", "store"} <= {change.entity.name for change in plans[0].baseline}
