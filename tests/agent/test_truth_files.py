"""`--file` brings no truth to an agent, whatever the file is called."""

import shutil

import pytest

from kubedrill.agent.equipment import Equipment
from kubedrill.formats.errors import BadInput
from tests.support import released


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return released.unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine").mkdir()
    return tmp_path / "mine"


def assert_refused(path):
    with pytest.raises(BadInput, match="an agent may see no truth"):
        Equipment([path]).files_sha256()


@pytest.mark.parametrize(
    "pattern",
    [
        "run/results.json",
        "run/results.csv",
        "run/overviews/*",
        "run/trials/*/trial.json",
        "run/incidents/*/incident.json",
        "run/incidents/*/ground_truth.yaml",
        "captured/*/label.json",
        "captured.zip",
        "experiment.json",
    ],
)
def test_what_a_release_stored_is_refused_under_any_name(stored, mine, pattern):
    file = next(stored.glob(pattern))
    shutil.copy(file, mine / f"notes{file.suffix}")
    assert_refused(mine)


def test_every_form_of_a_report_is_refused(stored, mine, invoke):
    files = [mine / f"old.{suffix}" for suffix in ("html", "json", "csv", "md")]
    invoke("report", stored / "run", *(word for file in files for word in ("--out", file)))
    for file in files:
        assert_refused(file)


def test_an_agents_own_files_of_those_names_are_taken(mine):
    (mine / "results.json").write_text('{"version": 1, "agents": ["planner"]}')
    (mine / "report.html").write_text("<!doctype html><title>Coverage</title>")
    (mine / "README.md").write_text("# Our agent\n\nSee the kubedrill results.\n")
    (mine / "empty.zip").touch()
    assert Equipment([mine]).files_sha256()


def test_a_run_cannot_be_written_where_its_agent_looks(recording, mine, invoke):
    options = ["--agent", "cmd:true", "--file", mine, "--out", mine / "runs/first"]
    assert "is within --file" in invoke("eval", recording, *options, expect=2).err
    assert list(mine.iterdir()) == []
