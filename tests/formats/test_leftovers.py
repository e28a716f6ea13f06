"""What a killed process leaves in a cache, a folder or TMPDIR goes with the next."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubedrill.formats import paths, process_tags
from tests.support import kills, kubedrill, read_json

STAGING = """
import os, pathlib, sys
from kubedrill.formats import paths
with paths.staging(pathlib.Path(sys.argv[1])) as staged:
    (staged / "half").touch()
    os.kill(os.getpid(), 9)
"""


def test_only_a_dead_process_of_this_machine_loses_its_folder(tmp_path):
    (foreign := tmp_path / ".partial-00000000-4194303-a").mkdir()
    with paths.staging(tmp_path) as living:
        assert subprocess.run([sys.executable, "-c", STAGING, tmp_path]).returncode == -signal.SIGKILL
        assert len(list(tmp_path.glob("*/half"))) == 1
        paths.replace_file(tmp_path / "next", "")
        assert set(tmp_path.iterdir()) == {foreign, living, tmp_path / "next"}


@pytest.mark.parametrize("text", ["", "x", "-", process_tags.own_tag(), process_tags.own_tag() + "9" * 30])
def test_no_other_text_is_taken_for_a_dead_process(text):
    assert not process_tags.has_died(text)


@pytest.mark.sandbox
def test_an_evaluation_that_is_killed_resumes(recorded, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    command = ["eval", recorded, "--repeats", 10, "--out", tmp_path / "out"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    for delay in (0, 0.2, 0.4):
        kills.killed(command, "scored", delay, env=environment)
        assert len(list(scratch.iterdir())) == 1
    kubedrill(*command, env=environment)
    trials = read_json(tmp_path / "out/results.json")["trials"]
    assert [trial["result"]["score"] for trial in trials] == [1] * 30
    assert list(scratch.iterdir()) == []


@pytest.mark.slow
def test_a_build_that_is_killed_as_it_downloads_is_finished_by_two_at_once(tmp_path):
    environment = os.environ | {"KUBEDRILL_CACHE": str(tmp_path)}
    for line, delay in (("Fetching cluster", 0.5), ("Fetching python", 0.3), ("Fetching pandas", 0.3)):
        kills.killed(["build"], line, delay, env=environment)
        assert list(tmp_path.glob("*/.partial-*"))
    with ThreadPoolExecutor() as pool:
        (printed,) = set(pool.map(lambda _: kubedrill("build", env=environment).stdout, range(2)))
    assert str(tmp_path / "images") in printed
    assert list(tmp_path.glob("*/.partial-*")) == []
    (bwrap,) = tmp_path.glob("sandbox/*/usr/local/bin/bwrap")
    assert bwrap.stat().st_size
