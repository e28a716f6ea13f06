"""A set is packed without truths, answered elsewhere, scored by its owner, and the standings published."""

import json
import re
import shutil
import zipfile

import pytest

from kubedrill import api
from kubedrill.formats.errors import BadInput
from kubedrill.formats.overview import stored_overviews
from kubedrill.formats.trial import stored_answers, trials_in
from kubedrill.formats.truth import load_truth
from tests.support import SCENARIOS, by_scenario, read_json, released
from tests.support.exports import every_byte
from tests.support.runs import QUOTA, answering

sandboxed = pytest.mark.sandbox
CANARY = "canary-5f0c1b7e"
AGENT = f"cmd:{answering(QUOTA)}"


@pytest.fixture
def blind(invoke, recording, tmp_path):
    invoke("pack", recording, "--no-truths", "--name", "Cup <b>1</b>", "--canary", CANARY, "--out", "cup.zip")
    invoke("unpack", "cup.zip", "--out", "blind")
    return tmp_path / "blind"


@pytest.fixture
def enter(invoke, blind):
    def run(*options, agent=AGENT, out="entry", **expected):
        return invoke("eval", blind, "--agent", agent, "--repeats", 1, "--out", out, *options, **expected)

    return run


@sandboxed
def test_the_owners_scores_are_those_of_an_eval_with_truths(invoke, enter, recording, tmp_path):
    assert "Saved 3 trials in entry, with no score" in enter().out
    assert not [
        word for word in (*SCENARIOS, 'root_cause"', CANARY) if word in every_byte(tmp_path / "entry")
    ]
    assert "--truths DIR" in invoke("report", "entry", expect=2).err
    assert "--truths DIR" in invoke("rescore", "entry", expect=2).err

    printed = invoke("rescore", "entry", "--truths", recording)
    assert "scored 3 saved answers" in printed.err
    assert "set Cup <b>1</b>, complete: 3 of 3 incidents scored" in printed.out
    invoke("eval", recording, "--agent", AGENT, "--repeats", 1, "--out", "direct")
    late, direct = (
        [one.model_dump(exclude={"usage"}) for one in trials_in(tmp_path / run)]
        for run in ("entry", "direct")
    )
    assert late == direct
    assert sorted(one["result"]["score"] for one in late) == [0, 0, 1]
    assert stored_overviews(tmp_path / "entry") == stored_overviews(tmp_path / "direct")
    assert not (tmp_path / "entry/answers").exists()
    assert "3 trials, of which 0 changed" in invoke("rescore", "entry").err
    assert "has been scored" in enter(expect=2).err


@sandboxed
def test_an_entry_resumes_under_its_settings_and_its_cap(invoke, enter, recording, tmp_path):
    spending = """cmd:echo '{"input_tokens": 1000000, "output_tokens": 0}' >agent_usage.json"""
    options = ("--price", "1/1", "--max-cost", 2)
    assert "1 of 3 trials are unscored" in enter(*options, agent=spending, expect=1).err
    before = stored_answers(tmp_path / "entry")
    assert "--max-cost is 2" in enter(*options, agent=spending, expect=1).err
    assert "other settings" in enter(expect=2).err
    enter("--price", "1/1", agent=spending)
    after = stored_answers(tmp_path / "entry")
    assert (len(before), len(after)) == (2, 3)
    assert all(after[folder] == kept for folder, kept in before.items())

    invoke("rescore", "entry", "--truths", recording)
    assert [(t.result.score, t.usage.cost, bool(t.result.reason)) for t in trials_in(tmp_path / "entry")] == [
        (0, 1, True)
    ] * 3


@sandboxed
def test_a_failed_attempt_that_was_made_good_is_not_held_against_an_entry(invoke, enter, recording, tmp_path):
    enter()
    folder = next(tmp_path.glob("entry/answers/*"))
    failure = read_json(folder / "answered.json") | {"reason": "it was interrupted"}
    del failure["no_answer"]
    (earlier := tmp_path / "entry/unscored/earlier").mkdir(parents=True)
    (earlier / "unscored.json").write_text(json.dumps(failure))
    assert "complete: 3 of 3" in invoke("rescore", "entry", "--truths", recording).out


@sandboxed
def test_an_entry_that_leaves_incidents_out_is_partial(invoke, blind, enter, recording):
    kept, *others = sorted(blind.glob("incidents/*"))
    for folder in others:
        shutil.rmtree(folder)
    (blind / "packed.json").write_text(
        json.dumps(read_json(blind / "packed.json") | {"incidents": [kept.name]})
    )
    enter()
    assert "partial: 1 of 3 incidents" in invoke("rescore", "entry", "--truths", recording).out


@sandboxed
def test_an_entry_that_cannot_be_scored_is_left_as_it_came(invoke, enter, recording, tmp_path):
    enter()
    before = every_byte(tmp_path / "entry")
    one = by_scenario(recording)["broken-rollout"]
    assert "has no truth for" in invoke("rescore", "entry", "--truths", one, expect=2).err
    assert "packed without truths" in invoke("rescore", "entry", "--truths", "blind", expect=2).err
    assert every_byte(tmp_path / "entry") == before
    aside = (tmp_path / "entry/run.json").rename(tmp_path / "aside")
    assert "has no run.json" in invoke("rescore", "entry", "--truths", recording, expect=2).err
    aside.rename(tmp_path / "entry/run.json")
    (transcript := next(tmp_path.glob("entry/answers/*/transcript.txt"))).unlink()
    transcript.symlink_to(one / "ground_truth.yaml")
    assert "is a link" in invoke("rescore", "entry", "--truths", recording, expect=2).err


@sandboxed
def test_no_agent_sees_the_canary_or_the_sets_name(enter, blind, tmp_path):
    assert CANARY in (blind / "packed.json").read_text()
    assert CANARY.encode() in (tmp_path / "cup.zip").read_bytes()
    enter(agent="cmd:cat; env; ls -R ..; cat ../*.json ../../*.json; grep -rh -e canary-[5] -e 'Cup <[b]' .")
    seen = every_byte(tmp_path / "entry/answers")
    assert "k8s_objects_raw.tsv" in seen
    assert not [word for word in (CANARY, "Cup <b", "packed.json") if word in seen]
    assert CANARY not in every_byte(blind / "incidents")


@sandboxed
def test_what_is_published_tells_nothing_of_any_incident(invoke, enter, recorded, tmp_path):
    secrets = {*SCENARIOS, CANARY, "seed", "ResourceQuota", "shop-"}
    for number, file in enumerate(recorded.glob("incidents/*/incident.json")):
        file.write_text(json.dumps(record := read_json(file) | {"seed": 918273640 + number}))
        secrets |= {record["id"], str(record["seed"]), record["family"]}
    secrets |= {
        root.split("/", 1)[1] for one in api.load_incidents(recorded) for root in api.score(one, []).missed
    }
    enter(out="quota-exhaustion")
    enter(out="broken-rollout")
    enter("--name", "Team <i>A</i>", agent="triage", out="named")
    runs = ["quota-exhaustion", "broken-rollout", "named"]
    for run in runs:
        invoke("rescore", run, "--truths", recorded)

    def shown(*options):
        files = ["--out", "page.html", "--out", "page.json"]
        printed = invoke("report", *runs[:2], "--baseline", runs[2], *files, *options, expect=3).out
        return printed + (tmp_path / "page.html").read_text() + (tmp_path / "page.json").read_text()

    private, public = shown(), shown("--no-truths")
    assert {secret for secret in secrets if secret not in private} == {CANARY}
    assert {secret for secret in secrets if secret in public} == set()
    page = (tmp_path / "page.html").read_text()
    assert "Team &lt;i&gt;A" in page
    assert "set Cup &lt;b&gt;1&lt;/b&gt;, complete" in page
    rows = [
        (one["agent"], round(one["mean_score"], 2)) for one in read_json(tmp_path / "page.json")["agents"]
    ]
    assert [(re.sub("[0-9a-f]{8}", "X", name), score) for name, score in rows] == [
        ("Team <i>A</i>", 1),
        ("cmd-X (1)", 0.33),
        ("cmd-X (2)", 0.33),
    ]
    assert (
        "a page, Markdown or JSON" in invoke("report", "named", "--no-truths", "--out", "a.csv", expect=2).err
    )


def test_a_set_has_a_name_and_a_canary_which_a_copy_keeps(invoke, recording, tmp_path):
    def packed(folder, name):
        said = invoke("pack", folder, "--out", f"{name}.zip").err
        invoke("unpack", f"{name}.zip", "--out", name)
        record = read_json(tmp_path / name / "packed.json")
        assert record["canary"] in said
        return record["name"], record["canary"]

    one = by_scenario(recording)["broken-rollout"]
    first, second = packed(one, "first"), packed(one, "second")
    assert re.fullmatch("set-[0-9a-f]{8}", first[0])
    assert first[1] != second[1]
    assert packed("first", "copy") == first
    for option in ("--name", "--canary"):
        assert f"{option} is 1 to" in invoke("pack", one, option, " ", "--out", "a.zip", expect=2).err


def test_an_archive_of_the_first_release_unpacks_with_no_canary(invoke, tmp_path):
    archive = released.unpack(tmp_path) / "captured.zip"
    with zipfile.ZipFile(archive) as packed:
        assert "canary" not in json.loads(packed.read("contents.json"))
    invoke("unpack", archive, "--out", "old")
    (incident,) = api.load_incidents(tmp_path / "old")
    assert (incident.packed_set.canary, incident.packed_set.incidents) == (None, [incident.id])


def test_nothing_is_scored_against_a_truth_that_is_withheld(blind, tmp_path):
    with pytest.raises(BadInput, match="packed without truths"):
        api.load_incidents(blind)
    with pytest.raises(BadInput, match="only its owner"):
        api.score(api.load_incidents(blind, allow_withheld=True)[0], [QUOTA])
    (file := tmp_path / "ground_truth.yaml").write_text("{Withheld: true, groups: []}")
    with pytest.raises(BadInput, match="no group has root_cause"):
        load_truth(file)
