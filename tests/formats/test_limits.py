"""Input that is too large, too deep or too costly is refused by name, and input just within is read."""

import json
import os

import pytest

from kubedrill.formats import limits
from kubedrill.formats.answer import parse_answer
from kubedrill.formats.documents import parse_json, parse_yaml
from kubedrill.formats.errors import BadInput
from kubedrill.formats.limits import MIB
from kubedrill.formats.snapshot import FILES, read_table, require_within_limits
from kubedrill.formats.truth import Truth
from kubedrill.scoring.score import Scorer
from kubedrill.scoring.timeline import survey
from tests.support import by_scenario


def laughs(level):
    return "a0: &a0 {k: v}\n" + "".join(
        f"a{n}: &a{n} {level % ', '.join([f'*a{n - 1}'] * 9)}\n" for n in range(1, 12)
    )


def truth_with(*filters):
    return Truth(groups=[{"id": "cart", "kind": "Service", "filter": filters, "root_cause": True}])


YAML = {
    "size": ("#" * (MIB + 1), "larger than 1 MiB"),
    "depth": ("[" * 51 + "]" * 51, "nested more than 50 deep"),
    "aliases": (laughs("[%s]"), "more than 50000 values"),
    "merges": (laughs("{<<: [%s]}"), "more than 50000 values"),
    "aliased text": (f"- &a {'x' * 9000}\n" + "- *a\n" * 200, "written out, is past a limit: it is larger"),
    "aliased depth": ("- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(60)), "than 50 deep"),
    "cycle": ("&a [*a]", "an alias holds itself"),
    "number": ("1" + ":1" * 200 + ".5", "a number is longer"),
}


@pytest.mark.parametrize(("text", "message"), YAML.values(), ids=YAML)
def test_a_truth_past_a_limit_is_refused(invoke, tmp_path, text, message):
    (tmp_path / "big.yaml").write_text(text)
    error = invoke("score", "big.yaml", "answer.json", expect=2).err
    assert "big.yaml" in error
    assert message in error


def test_a_scenario_past_a_limit_is_refused(invoke, tmp_path):
    (tmp_path / "mine.yaml").write_text(laughs("[%s]"))
    assert "mine.yaml is past a limit" in invoke("export", "mine.yaml", expect=2).err
    os.truncate(tmp_path / "mine.yaml", 100 * MIB)
    assert "mine.yaml is past a limit: it is larger" in invoke("export", "mine.yaml", expect=2).err


def test_what_is_within_the_limits_is_read():
    assert parse_yaml("a: &a {k: [1]}\nb: {<<: *a, c: *a}", "")["b"] == {"k": [1], "c": {"k": [1]}}
    assert str(parse_yaml("[" * 50 + "]" * 50, "")).count("[") == 50
    assert str(parse_json(b"[" * 100 + b"]" * 100, "")).count("[") == 100
    assert len(parse_answer(json.dumps({"root_cause_entities": ["a"] * 5000}).encode())) == 5000


ANSWERS = {
    "size": (b" " * (MIB + 1), "larger than 1 MiB"),
    "depth": (b"[" * 101 + b"]" * 101, "nested more than 100 deep"),
    "stack": (b"[" * 500_000, "nested more than 100 deep"),
    "names": (json.dumps({"root_cause_entities": ["a"] * 5001}).encode(), "more than 5000 names"),
    "mistakes": (json.dumps({"entities": [1] * 100}).encode(), "and 80 more"),
}


@pytest.mark.parametrize(("content", "reason"), ANSWERS.values(), ids=ANSWERS)
def test_an_answer_past_a_limit_scores_zero(content, reason):
    _, result = Scorer(truth_with("cart")).score_file(content)
    assert result.score == 0
    assert reason in result.reason


@pytest.mark.parametrize("expression", ["(a+)+b", "(a|aa)*b", ".*" * 30 + "b"])
def test_a_filter_that_would_backtrack_without_end_is_matched(expression):
    scorer = Scorer(truth_with(expression))
    assert [scorer.score([f"shop/Service/{'a' * 200}{end}"]).score for end in "bc"] == [1, 0]


@pytest.mark.parametrize("expression", ["((a{999}){999}){999}", r"(a+)+\1b", "(?=(a+)+b)a"])
def test_a_filter_that_cannot_run_in_linear_time_gives_way_to_the_id(expression):
    result = Scorer(truth_with(expression)).score(["shop/Service/cart"])
    assert result.score == 1
    assert "it is read as cart" in result.warnings[0]


def test_a_truth_that_is_too_costly_is_refused(monkeypatch):
    with pytest.raises(ValueError, match="at most 1000"):
        truth_with("a" * 1001)
    monkeypatch.setattr("kubedrill.scoring.filters._CPU_SECONDS", -1)
    with pytest.raises(BadInput, match="matching its groups takes more than"):
        Scorer(truth_with("cart"))


@pytest.mark.parametrize("row", ["x" * 101, '"' + "x\n" * 60 + '"'])
def test_a_long_row_is_refused_and_a_long_table_is_not(monkeypatch, tmp_path, row):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 100)
    (table := tmp_path / "table.tsv").write_text("Body\n" + "short\n" * 50)
    assert len(list(read_table(table))) == 50
    table.write_text(f"Body\n{row}\n")
    with pytest.raises(BadInput, match="a row is longer than 100 characters"):
        list(read_table(table))


def test_a_record_too_deep_to_parse_is_left_out(tmp_path):
    (tmp_path / FILES["objects"]).write_text("Body\n" + "[" * 200_000)
    assert survey(tmp_path) == (None, [])


def test_a_huge_snapshot_is_refused_unread(invoke, recorded):
    os.truncate(by_scenario(recorded)["broken-rollout"] / "snapshot" / FILES["logs"], 17 * 1024 * MIB)
    assert "snapshot is past a limit: it is larger than 16384 MiB" in invoke("audit", recorded, expect=1).out


def test_a_sprawling_snapshot_is_refused(monkeypatch, tmp_path):
    tmp_path.joinpath(*"abcdefghi").mkdir(parents=True)
    with pytest.raises(BadInput, match="nested more than 8 deep"):
        require_within_limits(tmp_path)
    monkeypatch.setattr(limits, "SNAPSHOT_ENTRIES", 3)
    with pytest.raises(BadInput, match="more than 3 files and folders"):
        require_within_limits(tmp_path)
