"""An application's Secrets are in no stored record and no packed set, and a replay takes them from --app."""

import base64
import hashlib
import json
import shutil
import zipfile
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import yaml

from kubedrill.capture.truth import ground_truth
from kubedrill.evaluation.archive import pack, unpack
from kubedrill.formats.documents import load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.incident import IncidentFolder, Part, Record
from kubedrill.formats.plan import Change, Plan
from kubedrill.formats.progress import Reporter
from kubedrill.formats.withholding import restorer
from kubedrill.operator import saving
from kubedrill.operator.export import exported
from kubedrill.planning.selection import Selection, select
from kubedrill.report.findings import finding_in, save_findings
from tests.support import by_scenario
from tests.support.apps import edited

PASSWORD, TOKEN, BINARY = 'pl"ant/ed+p4ss', "planted-t0ken-6c1f", b"\xff\xfeplanted-k3y"
ADDRESS = "postgres://me:planted-1n-url@db.blog.svc:5432/notes"
PLANTED = [PASSWORD, TOKEN, "planted-1n-url", "planted-k3y"]


def encoded(value):
    return base64.b64encode(value if isinstance(value, bytes) else value.encode()).decode()


@pytest.fixture
def blog(tmp_path):
    container = {
        "name": "front",
        "image": "registry.internal/shop/toolbox:2.3.0",
        "args": [f"--upstream=http://me:{quote(PASSWORD, safe='')}@elsewhere"],
        "envFrom": [{"secretRef": {"name": "vault"}}],
    }
    labels = {"app": "front"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    values = {
        "password": PASSWORD,
        "token": TOKEN + "\n",
        "url": ADDRESS,
        "key": BINARY,
        "pin": "471",
        "mode": "normal",
    }
    objects = [
        ("Secret", "vault", {"data": {key: encoded(value) for key, value in values.items()}}),
        ("ConfigMap", "settings", {"data": {"app.json": json.dumps({"password": PASSWORD, "token": TOKEN})}}),
        ("Service", "front", {"spec": {"selector": labels, "ports": [{"port": 80}]}}),
        ("Service", "db", {"spec": {"type": "ExternalName", "externalName": "db.example"}}),
        (
            "Deployment",
            "front",
            {"apiVersion": "apps/v1", "spec": {"selector": {"matchLabels": labels}, "template": pod}},
        ),
    ]
    (folder := tmp_path / "blog").mkdir()
    (folder / "all.yaml").write_text(
        yaml.safe_dump_all(
            {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "blog"}} | rest
            for kind, name, rest in objects
        )
    )
    (folder / "login.hurl").write_text("GET /\nAuthorization: Bearer {{token}}\n")
    journey = {"hurl": "login.hurl", "variables": {"token": TOKEN}}
    (folder / "app.yaml").write_text(yaml.safe_dump({"entry": {"service": "front"}, "journeys": [journey]}))
    return folder


def selected(source, **options):
    (one,) = select(Selection([str(source)], **options), Reporter(), cluster_decoys=True)
    return one


@pytest.fixture
def drawn(blog, tmp_path):
    """Its fault edits the address in a Secret, and its summary repeats a value."""
    fault = {
        "object": "Secret/vault",
        "patch": {"data": {"url": encoded(ADDRESS.replace("db.blog.svc", "old-db"))}},
        "evidence": [{"source": "objects", "about": "Secret/vault"}],
    }
    scenario = {
        "version": 1,
        "name": "moved",
        "family": "configuration",
        "fault": fault,
        "repair": "Undo it.",
    }
    (file := tmp_path / "moved.yaml").write_text(yaml.safe_dump(scenario | {"summary": f"It keeps {TOKEN}."}))
    return selected(file, app=blog, seed=1)


@pytest.fixture
def saved(drawn, recording, tmp_path):
    """With the snapshot of another incident, since redaction has tests of its own."""
    shutil.copytree(by_scenario(recording)["broken-rollout"] / "snapshot", tmp_path / "staged/snapshot")
    kube = SimpleNamespace(call=lambda *_: {"gitVersion": "v1.34.3"})
    testbed = SimpleNamespace(kube=kube, site=SimpleNamespace(registry="registry.internal"))
    certificate = [
        Part(name="broken", passed=True, finding="", observations={"last_failure": f"GET /{TOKEN}"})
    ]
    saving.save_incident(tmp_path / "staged", tmp_path / "set", drawn, testbed, certificate, [], (0, 1, 2))
    return saving.folder_of(drawn, tmp_path / "set")


@pytest.fixture
def old(saved, drawn):
    """As the first release stored it."""
    record = json.loads(saved.record.read_text()) | {"plan": drawn.plan.model_dump(mode="json")}
    record["plan"]["app"] = {
        key: record["plan"]["app"][key] for key in ("name", "images", "rules", "keepsake")
    }
    saved.truth.write_text(yaml.safe_dump(ground_truth(drawn.plan, [], saved.snapshot)))
    record["checksums"]["ground_truth.yaml"] = hashlib.sha256(saved.truth.read_bytes()).hexdigest()
    saved.record.write_text(json.dumps(record))
    return saved


def shown_in(content):
    """The planted values that it holds: as they are, escaped, or anywhere within base64."""
    text = content.decode(errors="replace").replace("\\", "")

    def spellings(value):
        shifted = (encoded("x" * shift + value)[4:-4] for shift in range(3))
        return [value, quote(value, safe=""), *shifted]

    return {value for value in PLANTED if any(one in text for one in spellings(value))} | (
        {"471"} if f'"{encoded("471")}"' in text else set()
    )


def packed(incident, archive):
    pack(incident.path.parents[1], archive, truths=True)
    with zipfile.ZipFile(archive) as opened:
        return b"".join(map(opened.read, opened.namelist()))


def without_app(plan):
    return plan.model_copy(update={"app": None})


def test_no_value_is_stored_or_packed_and_a_replay_has_them_all(saved, drawn, blog, tmp_path):
    assert shown_in(drawn.plan.model_dump_json().encode()) == {*PLANTED, "471"}
    assert shown_in(saved.record.read_bytes() + saved.truth.read_bytes()) == set()
    assert shown_in(packed(saved, tmp_path / "set.zip")) == set()
    replay = selected(saved.path, app=blog)
    assert (replay.plan, replay.id) == (drawn.plan, drawn.id)
    with pytest.raises(BadInput, match="--app"):
        selected(saved.path)


def test_a_refused_play_keeps_no_value(drawn, tmp_path):
    (staged := tmp_path / "staged").mkdir()
    folder = saving.save_refusal(staged, tmp_path / "set", drawn, [], starved=False)
    assert shown_in((folder / "refusal.json").read_bytes()) == set()


def test_a_replay_follows_a_rotated_value_and_names_what_is_missing(saved, drawn, blog):
    edited(blog / "all.yaml", encoded(TOKEN + "\n"), encoded("rotated-since\n"))
    replay = selected(saved.path, app=blog)
    assert replay.plan.traffic["journeys"][0][0]["given"] == {"token": "rotated-since"}
    assert replay.id == drawn.id  # So an id cannot confirm a guess at a password.
    edited(blog / "all.yaml", "  pin:", "  code:")
    edited(blog / "all.yaml", encoded(ADDRESS), encoded("postgres://db"))
    with pytest.raises(BadInput, match=r"(?s)Secret vault has no value for pin.*url of Secret vault"):
        selected(saved.path, app=blog)


def test_an_old_incident_is_replayed_as_it_is_and_packed_without_its_values(old, drawn, blog, tmp_path):
    before = old.record.read_bytes()
    assert shown_in(before) == {*PLANTED, "471"}
    assert shown_in(old.truth.read_bytes()) == {TOKEN}
    assert without_app(selected(old.path).plan) == without_app(drawn.plan)
    assert shown_in(packed(old, tmp_path / "set.zip")) == set()
    assert old.record.read_bytes() == before

    unpack(tmp_path / "set.zip", tmp_path / "copy", 10**9)
    copy = IncidentFolder(tmp_path / "copy/incidents" / drawn.id)
    assert copy.verified().id == load(Record, old.record).id
    assert without_app(selected(copy.path, app=blog).plan) == without_app(drawn.plan)


def test_an_exported_experiment_holds_no_value_and_its_steps_get_them_back(drawn, blog):
    experiment = exported(drawn.plan, blog)
    assert (shown_in(json.dumps(experiment).encode()), experiment["configuration"]["app"]) == (
        set(),
        str(blog),
    )
    (fault,) = (step for step in experiment["method"] if step["name"].startswith("fault"))
    restore = restorer(Plan(**experiment["extensions"][0]["plan"]), drawn.plan.app.secrets)
    assert (
        Change(**restore(json.loads(fault["provider"]["arguments"]["document"])))
        == drawn.plan.roots[0].change
    )


@pytest.mark.parametrize(
    ("failed", "starved", "wanted"),
    [
        (
            0,
            False,
            ["that the application withstood", "All 40 requests succeeded, and no paging alert fired."],
        ),
        (2, False, ["that hurt users", "2 of 42 requests failed", r"It keeps \<secret"]),
        (2, True, []),
    ],
)
def test_a_fault_that_paged_nobody_is_a_finding(drawn, tmp_path, failed, starved, wanted):
    seen = {
        "verdict": "unbroken",
        "trouble": "no paging alert fired",
        "requests": {"succeeded": 40, "failed": failed},
    }
    (staged := tmp_path / "staged").mkdir()
    part = Part(name="broken", passed=False, finding="", observations=seen)
    folder = saving.save_refusal(staged, tmp_path / "set", drawn, [part], starved=starved)
    text = save_findings(tmp_path / "set").read_text()
    assert [words for words in wanted if words in text] == wanted
    assert (finding_in(folder) is None, "moved, seed 1" not in text) == (starved, starved)
