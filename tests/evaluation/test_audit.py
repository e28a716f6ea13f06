"""`audit` and `split`, on recorded incidents and altered copies of them."""

import json
import shutil
from types import SimpleNamespace

import pytest

from kubedrill.agent.programs.baselines import BASELINES
from kubedrill.evaluation.audit.guessing import Guessed, summarised
from kubedrill.evaluation.audit.soundness import certificate_problems
from kubedrill.evaluation.splitting import parted
from kubedrill.formats.audit import Audit
from kubedrill.formats.incident import IncidentFolder, Record
from kubedrill.formats.saved import load_incidents
from tests.support import by_scenario, read_json


def rewrite(incident, **fields):
    """As a generator with a flaw would have left it: the checksums hold."""
    record = read_json(incident / "incident.json") | {"checksums": IncidentFolder(incident).checksums()}
    (incident / "incident.json").write_text(json.dumps(record | fields))


def test_a_sound_set_passes_with_its_figures(invoke, recording):
    result = json.loads(invoke("audit", recording, "--json").out)
    (easy,) = result["difficulties"]
    assert (result["passed"], result["incidents"], result["bad"]) == (True, 3, [])
    assert list(easy["baselines"]) == list(BASELINES)
    assert easy["triage"] == 1
    # The quota's trigger is a second change, and only the broken rollout shows on its own pods.
    assert easy["baselines"]["every-change"]["value"] == pytest.approx(2.5 / 3)
    assert easy["baselines"]["commonest-answer"]["value"] == pytest.approx(1 / 3)
    assert easy["root_kind_share"] == {"value": pytest.approx(1 / 3), "limit": 0.4}
    assert easy["exposed_share"] == {"value": pytest.approx(1 / 3), "limit": 0.2}


def test_every_bad_incident_is_reported_and_the_rest_are_scored(invoke, recorded):
    altered, leaky, sound = by_scenario(recorded).values()
    twin, lost, garbled = (shutil.copytree(sound, sound.with_name(f"z-{name}")) for name in ("a", "b", "c"))
    (lost / "incident.json").unlink()
    (garbled / "snapshot/topology.json").write_text("[")
    rewrite(garbled, id="garbled")
    (altered / "snapshot/topology.json").write_text("{}")
    neighbour = read_json(sound / "incident.json")["plan"]["namespace"]
    (leaky / "snapshot/[red]\x1b.txt").write_text(f"a decoy in {neighbour}")
    objects = leaky / "snapshot/k8s_objects_raw.tsv"
    objects.write_text(objects.read_text().replace("<redacted:", "<"))
    rewrite(leaky)

    printed = invoke("audit", recorded, expect=1).out
    reports = dict(block.split("\n", 1) for block in printed.split("\nbad ")[1:])
    assert "snapshot/topology.json differs" in reports[str(altered)]
    assert "[red]\\x1b.txt holds the word decoy" in reports[str(leaky)]
    assert f"another incident's namespace, {neighbour}" in reports[str(leaky)]
    assert "Secret/postgres-credentials shows a value" in reports[str(leaky)]
    assert "is the same incident" in reports[str(twin)]
    assert "cannot read" in reports[str(lost)]
    assert "its snapshot cannot be read" in reports[str(garbled)]
    assert "easy  1 incident" in printed
    assert "failed: 1 of 6 incidents sound" in printed


@pytest.mark.parametrize(
    ("path", "value", "problem"),
    [
        ("window.start", "2026-12-25T14:00:22.154701Z", "the window before the fault lasted 10 s"),
        ("window.end", "2026-12-25T14:00:42.154701Z", "the window after the fault lasted 10 s"),
        ("certificate.4.name", "evident", "the certificate lacks its part 'clean'"),
        ("certificate.2.passed", False, "not caused"),
        ("certificate.0.observations.to", "2026-12-25T14:00:30.845591Z", "health lasted 14 s"),
        ("certificate.0.observations.requests.failed", 1, "and 1 failed"),
        ("certificate.1.observations.to", "2026-12-25T14:00:51.120512Z", "the paging alert lasted 14 s"),
        ("certificate.1.observations.alerts", [], "no paging alert was firing"),
        ("certificate.2.observations.with_undo.to", "2026-12-25T14:01:05.057977Z", "recovery lasted 4 s"),
        ("certificate.2.observations.without_undo.verdict", "recovered", "before the undo"),
        ("certificate.3.observations.evidence.0.records", 0, "cart-ingress was not found"),
        ("certificate.3.observations", {}, "its observations cannot be read"),
    ],
)
def test_a_certificate_is_derived_again_from_its_observations(recording, path, value, problem):
    place = record = read_json(by_scenario(recording)["network-policy-block"] / "incident.json")
    *steps, last = path.split(".")
    for step in steps:
        place = place[int(step) if step.isdigit() else step]
    place[last] = value
    assert problem in "\n".join(certificate_problems(Record(**record)))


@pytest.mark.parametrize(
    ("difficulty", "count", "solved", "kinds", "exposed", "exceeded", "passed"),
    [
        ("normal", 100, 25, 3, 20, [], True),
        ("normal", 100, 26, 3, 0, ["newest-change"], False),
        ("normal", 99, 99, 3, 0, ["newest-change"], True),
        ("hard", 50, 8, 3, 0, ["newest-change"], False),
        ("hard", 50, 7, 2, 11, ["root_kind_share", "exposed_share"], False),
        ("easy", 200, 200, 1, 0, ["root_kind_share"], True),
    ],
)
def test_limits_count_in_large_sets_alone(difficulty, count, solved, kinds, exposed, exceeded, passed):
    nothing = dict.fromkeys([*BASELINES, "newest-change"], 0) | {"triage": 1}
    results = [
        Guessed(nothing | {"newest-change": n < solved}, {f"Kind{n % kinds}"}, n < exposed)
        for n in range(count)
    ]
    figures = summarised(difficulty, results, "Secret/key")
    assert figures.exceeded == exceeded
    assert Audit(incidents=count, bad=[], difficulties=[figures]).passed == passed


def test_a_split_gives_two_sets_and_leaves_the_source(invoke, recording, tmp_path):
    invoke("split", recording, "--by", "mechanism", "--held-out", 0.3, "--out", "parts")
    public, held = (load_incidents(tmp_path / "parts" / name) for name in ("public", "held-out"))
    assert (len(public), len(held)) == (2, 1)
    assert "1 of 1 incident sound" in invoke("audit", "parts/held-out").out
    (held[0].evidence / "topology.json").write_text("altered")
    assert {one.id for one in load_incidents(recording)} == {one.id for one in (*public, *held)}


@pytest.mark.parametrize(
    ("by", "fraction", "out", "message"),
    [
        ("seed", 0.5, "parts", "every incident has the same seed"),
        ("mechanism", 20, "parts", "a fraction between 0 and 1"),
        ("mechanism", "nan", "parts", "a fraction between 0 and 1"),
        ("mechanism", 0.5, "{source}/parts", "is to stay as it is"),
        ("mechanism", 0.5, ".", "never overwritten"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(invoke, recording, tmp_path, by, fraction, out, message):
    (tmp_path / "mine").touch()
    options = ("--by", by, "--held-out", fraction, "--out", out.format(source=recording))
    assert message in invoke("split", recording, *options, expect=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


CATALOGUE = [
    SimpleNamespace(family=family, scenario=f"{family}-{number}", seed=seed)
    for family, size in {"network": 8, "data": 6, "rollout": 3, "storage": 2, "node": 1}.items()
    for number in range(size)
    for seed in range(10)
]


@pytest.mark.parametrize(("by", "trait"), [("seed", "seed"), ("mechanism", "scenario")])
@pytest.mark.parametrize("fraction", [0.2, 0.5, 0.8])
def test_the_parts_share_nothing_but_families(by, trait, fraction):
    public, held = parted(CATALOGUE, by, fraction).values()
    assert (len(held), len(public) + len(held)) == (200 * fraction, 200)
    assert not {getattr(one, trait) for one in public} & {getattr(one, trait) for one in held}
    assert {one.family for one in public} & {one.family for one in held} >= {
        "network",
        "data",
        "rollout",
        "storage",
    }
    assert parted(CATALOGUE[::-1], by, fraction)["held-out"] == held[::-1]
