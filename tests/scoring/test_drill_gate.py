"""Repair and harm lead the results of drills, and either can fail the gate."""

import json

import pytest

from tests.support import read_json
from tests.support.runs import made_run


def drilled(folder, agent, repaired, harm):
    for number, file in enumerate(made_run(folder, [[1]] * 12, agent).glob("trials/*/trial.json")):
        counts = dict.fromkeys(
            ["customers", "hurt", "by_responder", "projected", "doing_nothing", "reference"], 9
        )
        drill = {
            "checks": [{"name": "books", "passed": repaired, "finding": ""}],
            "reference": "",
            "changed": [],
        }
        drill |= {"seconds_to_diagnose": 1, "seconds_to_recover": 1, "calls": 1, "denied": []}
        drill |= {"harm": counts | {"kinds": {}, "score": harm - number / 1000}} if harm else {}
        file.write_text(json.dumps(read_json(file) | {"drill": drill}))
    return folder


@pytest.mark.parametrize(
    ("repaired", "harm", "code", "reason"),
    [
        (True, 0.89, 0, "there is no significant drop"),
        (True, None, 0, "there is no significant drop"),  # As an earlier release stored it.
        (False, 0.9, 1, "the share repaired dropped significantly"),
        (True, 0.5, 1, "the harm score dropped significantly"),
    ],
)
def test_the_gate(invoke, tmp_path, repaired, harm, code, reason):
    old, new = (
        drilled(tmp_path / "old", "cmd:old", True, 0.9),
        drilled(tmp_path / "new", "cmd:new", repaired, harm),
    )
    files = [tmp_path / f"results.{kind}" for kind in ("json", "md", "html")]
    invoke(
        "report", new, "--baseline", old, *(word for file in files for word in ("--out", file)), expect=code
    )
    results = read_json(files[0])
    assert results["gates"][0]["reason"] == reason
    assert results["agents"][0]["agent"] == "cmd:old"
    assert results["agents"][0]["drills"]["harm"]["interval"][1] < 1
    assert results["comparisons"][0]["repair"]["mean"] == (not repaired)
    for page in files[1:]:
        assert "Harm score" in page.read_text()
