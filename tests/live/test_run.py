"""`kubedrill run` as a newcomer calls it: installed from git, with no cluster up, on three easy incidents."""

import ast
import base64
import json
from datetime import datetime
from itertools import pairwise

import jsonschema
import pytest
import yaml

from kubedrill.formats import scenario, snapshot
from kubedrill.formats.plan import Recipe
from kubedrill.planning.draws import draw
from tests.support import SCENARIOS, SHARED, by_scenario, installs, kubedrill, read_json, rows

SEED = 7
PLAIN = Recipe(difficulty="easy", fixed_names=True)
OPTIONS = ["--seed", SEED, "--difficulty", "easy", "--fixed-names"]
each_scenario = pytest.mark.parametrize("name", SCENARIOS)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    trap = folder / "kubeconfig"
    trap.write_text("the user's own context is never read")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", str(trap))
        program = installs.install(installs.git_url(folder / "clone"), folder / "environment")
        arguments = ["run", *SCENARIOS, *OPTIONS, "--repeats", 2, "--out", "out"]
        done = kubedrill(*arguments, program=program, cwd=folder)
    return folder / "out", done


@pytest.fixture
def incident(run, name):
    return by_scenario(run[0])[name]


def test_it_prints_each_truth_answer_and_score(run):
    folder, done = run
    results = read_json(folder / "results.json")
    assert [(t["scenario"], t["repeat"], t["result"]["score"]) for t in results["trials"]] == [
        (name, repeat, 1) for name in SCENARIOS for repeat in (1, 2)
    ]
    for trial in results["trials"]:
        assert f"truth   {trial['truth'][0]}\n  answer  {trial['answer'][0]}\n  score   1.00" in done.stdout
    assert "steady" in done.stderr
    assert sorted(path.name for path in folder.iterdir()) == [
        "incidents",
        "overviews",
        "report.html",
        "results.csv",
        "results.json",
        "run.json",
        "trials",
    ]


@each_scenario
def test_the_certificate_has_five_parts_over_long_enough_windows(incident):
    record = read_json(incident / "incident.json")
    parts = {part["name"]: part["observations"] for part in record["certificate"] if part["passed"]}
    assert list(parts) == ["healthy", "broken", "caused", "evident", "clean"]

    def span(start, end):
        return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()

    window, recovery = record["window"], parts["caused"]["with_undo"]
    assert span(window["start"], window["fault"]) >= 15
    assert max(span(alert["activeAt"], window["end"]) for alert in parts["broken"]["alerts"]) >= 15
    assert span(recovery["from"], recovery["to"]) >= 5


@each_scenario
def test_the_seed_decided_the_plan_and_the_root(incident, name):
    drawn = draw(scenario.find(name), SEED, PLAIN)
    assert incident.name == drawn.id
    assert read_json(incident / "incident.json")["plan"] == drawn.plan.model_dump(mode="json")
    roots = [
        g
        for g in yaml.safe_load((incident / "ground_truth.yaml").read_text())["groups"]
        if g.get("root_cause")
    ]
    kind = {
        "broken-rollout": "Deployment",
        "network-policy-block": "NetworkPolicy",
        "quota-exhaustion": "ResourceQuota",
    }
    assert [(root["kind"], root["name"]) for root in roots] == [
        (kind[name], drawn.plan.roots[0].change.entity.name)
    ]


@each_scenario
def test_the_truth_fits_itbenchs_schema(incident):
    schema = SHARED / "itbench/ground_truth.schema.json"
    if not schema.exists():
        pytest.skip("ITBench's schema is not beside this checkout")
    truth = yaml.safe_load((incident / "ground_truth.yaml").read_text())
    jsonschema.validate(truth, read_json(schema))
    referred = {alert["group_id"] for alert in truth["alerts"]}.union(*truth["aliases"])
    assert referred <= {group["id"] for group in truth["groups"]}


@each_scenario
def test_every_service_has_spans_logs_and_metrics(incident):
    shop = {
        change["after"]["metadata"]["name"]
        for change in read_json(incident / "incident.json")["plan"]["baseline"]
    }
    services = {
        *shop & {"reviews", "search"},
        "gateway",
        "storefront",
        "catalog",
        "cart",
        "checkout",
        "inventory",
        "payment",
        "order-worker",
    }
    spans, logs = rows(incident, "traces"), rows(incident, "logs")
    assert {span["ServiceName"] for span in spans} == services
    traces = {span["TraceId"] for span in spans}
    assert {line["ServiceName"] for line in logs if line["TraceId"] in traces} == services
    for service in services:
        own = list(snapshot.read_table(incident / f"snapshot/metrics/service_{service}_raw.tsv"))
        assert any(row["metric_type"] == "counter" or row["bucket_le"] for row in own)
        assert len([row for row in own if row["metric_name"] == "up"]) >= 25
        pods = incident.glob(f"snapshot/metrics/pod_{service}-*")
        measured = {row["metric_name"] for path in pods for row in snapshot.read_table(path)}
        assert {"container_cpu_usage_seconds_total", "container_memory_working_set_bytes"} <= measured


@each_scenario
def test_the_topology_shows_deep_call_chains(incident):
    edges = {
        (edge["source"], edge["target"]) for edge in read_json(incident / "snapshot/topology.json")["edges"]
    }
    chain = ["gateway", "storefront", "cart", "catalog", "inventory", "postgres"]
    assert {*pairwise(chain), ("checkout", "order-worker"), ("cart", "valkey")} <= edges


@each_scenario
def test_a_snapshot_is_of_one_namespace_and_ends_before_the_undo(incident):
    plan = read_json(incident / "incident.json")["plan"]
    objects = [json.loads(row["Body"]) for row in rows(incident, "objects")]
    assert {item["metadata"].get("namespace") for item in objects} == {plan["namespace"], None}
    assert {
        ast.literal_eval(row["ResourceAttributes"])["k8s.namespace.name"] for row in rows(incident, "traces")
    } == {plan["namespace"]}
    after = plan["roots"][0]["change"]["after"]
    versions = [
        o["spec"]
        for o in objects
        if (o["kind"], o["metadata"]["name"]) == (after["kind"], after["metadata"]["name"])
    ]
    assert versions[0] != versions[-1]
    assert len({json.dumps(spec) for spec in versions}) == 2


@each_scenario
def test_no_secret_value_is_in_any_file(incident, name):
    secrets = [
        c.after for c in draw(scenario.find(name), SEED, PLAIN).plan.baseline if c.after["kind"] == "Secret"
    ]
    encoded = [value.encode() for secret in secrets for value in secret["data"].values()]
    everything = b"".join(path.read_bytes() for path in incident.glob("snapshot/**/*") if path.is_file())
    assert len(encoded) == 3
    assert not [value for value in (*encoded, *map(base64.b64decode, encoded)) if value in everything]


def test_the_same_command_again_keeps_what_is_finished(run):
    folder, _ = run
    finished = {path: path.stat().st_mtime_ns for path in folder.glob("*/*/*.json")}
    kubedrill("run", *SCENARIOS, *OPTIONS, "--repeats", 3, "--out", folder)
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert len(list(folder.glob("trials/*"))) == 9
