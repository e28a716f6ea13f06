"""A report knows a suite by the plans of a run's incidents."""

import json
import shutil

import pytest

from kubedrill import api
from kubedrill.formats.run import load_run
from kubedrill.formats.suite import find_suite
from kubedrill.planning.suites import draw_suite
from tests.support import read_json
from tests.support.runs import made_run

SMOKE = [one.digest for one in find_suite("smoke-1").plans]
CORE = [one.digest for one in find_suite("core-1").plans]


def run_of(folder, digests, scores=None, **fields):
    made_run(folder, scores or [[1]] * len(digests))
    plans = {f"i{number}": digest for number, digest in enumerate(digests) if digest}
    load_run(folder).model_copy(update={"plans": plans, **fields}).save(folder)
    return folder


@pytest.mark.parametrize(
    ("digests", "more", "expected"),
    [
        (SMOKE, {}, ("smoke-1", 8, 8, False)),
        (CORE, {}, ("core-1", 60, 60, False)),
        (SMOKE[:3], {}, ("smoke-1", 8, 3, True)),
        (CORE[:59], {}, ("core-1", 60, 59, True)),
        (SMOKE, {"suite": "core-1"}, ("core-1", 60, 8, True)),
        (CORE, {"suite": "smoke-1"}, ("core-1", 60, 60, False)),
        (SMOKE, {"scores": [[1]] * 7 + [[]]}, ("smoke-1", 8, 7, True)),
        (SMOKE, {"scores": [[1, 0]] * 7 + [[1]]}, ("smoke-1", 8, 8, True)),
    ],
)
def test_a_run_is_of_the_suite_that_holds_its_plans(tmp_path, digests, more, expected):
    results = api.load_results(run_of(tmp_path, digests, **more))
    assert tuple(results.agents[0].suite.model_dump().values()) == expected
    assert any("partial run" in warning for warning in results.warnings) == expected[-1]


@pytest.mark.parametrize("other", ["0" * 16, None, SMOKE[0]], ids=["another plan", "no plan", "one twice"])
def test_with_any_other_incident_it_is_not_the_suite(tmp_path, other):
    results = api.load_results(run_of(tmp_path, [*SMOKE, other]))
    assert results.agents[0].suite is None
    assert results.warnings == [
        "cmd:x has incidents beyond the suite smoke-1, so its score is not the suite's."
    ]


def test_a_complete_run_is_named_in_every_report(invoke, tmp_path):
    run, line = run_of(tmp_path / "run", SMOKE), "suite smoke-1, complete: 8 of 8 incidents scored"
    for options in ([], ["--no-truths"]):
        assert line in invoke("report", run, "--out", "page.html", *options).out
        assert line in (tmp_path / "page.html").read_text()


@pytest.mark.sandbox
def test_eval_knows_the_suite_in_a_packed_copy_from_another_release(invoke, recorded, tmp_path):
    """The recorded incidents keep their ids and snapshots, and are given the suite's plans."""
    for file, drawn in zip(
        recorded.glob("incidents/*/incident.json"), draw_suite(find_suite("smoke-1")), strict=False
    ):
        file.write_text(json.dumps(read_json(file) | {"plan": drawn.plan.model_dump(mode="json")}))
    assert "look up the truth of 3" in invoke("pack", recorded, "--no-truths", "--out", "blind.zip").err
    invoke("pack", recorded, "--out", "set.zip")
    shutil.rmtree(recorded)
    invoke("unpack", "set.zip", "--out", "copy")
    line = "suite smoke-1, partial: 3 of 8 incidents scored"
    assert line in invoke("eval", "copy", "--agent", "cmd:true", "--repeats", 1, "--out", "mine").out
    assert line in (tmp_path / "mine/report.html").read_text()
    suite = read_json(tmp_path / "mine/results.json")["agents"][0]["suite"]
    assert suite == {"name": "smoke-1", "incidents": 8, "scored": 3, "partial": True}

    invoke("unpack", "blind.zip", "--out", "blind")
    invoke("eval", "blind", "--agent", "cmd:true", "--repeats", 1, "--out", "theirs")
    assert line in invoke("rescore", "theirs", "--truths", "copy").out
