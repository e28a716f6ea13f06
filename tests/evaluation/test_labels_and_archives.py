"""`label`, `pack` and `unpack`."""

import csv
import shutil
import zipfile

import pytest

from kubedrill import api
from kubedrill.formats.incident import IncidentFolder
from tests.support import SCENARIOS, by_scenario, read_json
from tests.support.exports import every_byte, export

ROOT = "shop-52smlw/Deployment/catalog"


@pytest.fixture
def captured(invoke, recording, tmp_path):
    options = export(by_scenario(recording)["broken-rollout"], tmp_path / "kept", 1)
    after = options.index("--after")
    invoke("capture", *options[:6], *options[after : after + 4], "--out", "set/bad-release")
    return tmp_path / "set/bad-release"


def test_a_label_is_checked_and_gains_aliases(invoke, captured):
    assert "kubedrill label" in invoke("eval", "set", "--out", "run", expect=2).err
    assert f"Did you mean {ROOT}" in invoke("label", captured, "deploy/catalgo", expect=2).err
    assert "Kind/name" in invoke("label", captured, "catalog", expect=2).err
    printed = invoke("label", captured, " Deploy.apps/Catalog", "--family", "Release").out
    assert f"root   {ROOT}" in printed
    pod = printed.split("alias  ")[1].strip()
    (incident,) = api.load_incidents(captured.parent)
    assert (incident.scenario, incident.family, incident.record) == ("bad-release", "release", None)
    assert api.score(incident, [f"shop-52smlw/{pod}"]).score == 1

    assert "labelled  1 incident" in invoke("audit", captured.parent).out
    assert "--replace" in invoke("label", captured, "cm/cart-config", expect=2).err
    assert "--deleted secret/gone" in invoke("label", captured, "secret/gone", "--replace", expect=2).err
    invoke("label", captured, "--deleted", "secret/gone", "--replace")
    assert read_json(captured / "label.json")["roots"] == ["shop-52smlw/Secret/gone"]
    assert api.load_incidents(captured)[0].sha256 == incident.sha256

    (captured / "snapshot/hint.txt").write_text("catalog")
    assert "snapshot/hint.txt differs" in invoke("eval", "set", "--out", "run", expect=2).err
    assert "not as it was captured" in invoke("label", captured, ROOT, "--replace", expect=2).err


@pytest.mark.sandbox
def test_a_labelled_incident_is_reported_beside_a_certified_one(invoke, captured, recording, tmp_path):
    invoke("label", captured, ROOT, "--summary", "<b>a release</b>")
    shutil.copytree(by_scenario(recording)["quota-exhaustion"], tmp_path / "set/incidents/one")
    assert "labelled, not certified: 1" in invoke("eval", "set", "--repeats", 1, "--out", "run").out
    with (tmp_path / "run/results.csv").open() as stream:
        cells = [(row["scenario"], row["origin"], row["score"]) for row in csv.DictReader(stream)]
    assert cells == [("bad-release", "labelled", "1.0"), ("quota-exhaustion", "certified", "1.0")]
    page = (tmp_path / "run/report.html").read_text()
    assert "this truth was labelled" in page
    assert "&lt;b&gt;a release" in page


def test_a_set_is_shared_with_or_without_its_truths(invoke, captured, recording, tmp_path):
    assert "not labelled" in invoke("pack", "set", "--out", "set.zip", expect=2).err
    invoke("label", captured, ROOT)
    certified = shutil.copytree(by_scenario(recording)["quota-exhaustion"], tmp_path / "set/incidents/one")
    invoke("pack", "set", "--out", "set.zip")
    assert "exists already" in invoke("pack", "set", "--out", "set.zip", expect=2).err
    invoke("unpack", "set.zip", "--out", "theirs")
    sent, got = (
        {(i.id, i.scenario, i.sha256) for i in api.load_incidents(tmp_path / f)} for f in ("set", "theirs")
    )
    assert len(sent) == 2
    assert sent == got

    invoke("pack", "set", "--no-truths", "--out", "blind.zip")
    assert "no truths" in invoke("unpack", "blind.zip", "--out", "blind").err
    assert {path.name for path in tmp_path.glob("blind/incidents/*/*")} == {"snapshot", "capture.json"}
    written = every_byte(tmp_path / "blind")
    assert not [w for w in (*SCENARIOS, "bad-release", '"seed"', '"plan"', "root_cause") if w in written]
    assert "packed without truths" in invoke("pack", "blind", "--out", "again.zip", expect=2).err
    record = IncidentFolder(certified).verified()
    invoke("label", f"blind/incidents/{record.id}", "quota/compute")
    assert api.load_incidents(tmp_path / "blind/incidents" / record.id)[0].sha256 in {one[2] for one in sent}


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("../escaped", 1, "outside an incident's folder"),
        ("incidents/a/../../../escaped", 1, "outside an incident's folder"),
        ("{}/escaped", 1, "outside an incident's folder"),
        ("incidents/a/snapshot/large", 2_000_000, "raise --max-mb"),
        ("incidents/a/snapshot/listed", 1, "incidents/a/snapshot/listed differs"),
        ("incidents/a/snapshot/added", 1, "incidents/a/snapshot/added differs"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(invoke, tmp_path, name, size, message):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "contents.json", '{"truths": true, "checksums": {"incidents/a/snapshot/listed": "0"}}'
        )
        archive.writestr(name.format(tmp_path), "x" * size)
    assert message in invoke("unpack", "bad.zip", "--max-mb", 1, "--out", "set", expect=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["bad.zip"]
