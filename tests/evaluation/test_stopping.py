"""Work that is interrupted or fails ends whole, and leaves its cause."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from kubedrill.agent.attempt import NotScored
from kubedrill.evaluation.trial import Attempt, TrialKey, run_trial
from kubedrill.formats.trial import stored_unscored, trials_in
from tests.support import KUBEDRILL, eventually

# A sandbox starts within some 20 ms of its trial, so most moments are drawn close to a step.
INTERRUPTS = st.fixed_dictionaries(
    {
        "after": st.sampled_from(
            ["out/unscored/*", "tmp/*/tmp*/tmp*/passwd", "tmp/*/nothing", "out/run.json"]
        ),
        "delays": st.lists(st.integers(0, 30) | st.integers(0, 600), min_size=1, max_size=2),
        "number": st.sampled_from([signal.SIGINT, signal.SIGTERM, signal.SIGHUP]),
        "agent": st.sampled_from(["sleep 600", "true"]),
    }
)


def left_in(folder):
    """Each sandbox's processes have that folder in their command line, or descend from one that has."""
    found = psutil.process_iter(["cmdline"])
    return [one for one in found if any(word.startswith(f"{folder}/") for word in one.info["cmdline"] or ())]


def interrupt_eval(incidents, after, delays, number, agent):
    with tempfile.TemporaryDirectory() as name:
        (scratch := Path(name, "tmp")).mkdir()
        out = Path(name, "out")
        options = ["--repeats", "500", "--jobs", "4", "--sandbox", "bubblewrap", "--agent", f"cmd:{agent}"]
        process = subprocess.Popen(
            [KUBEDRILL, "eval", incidents, *options, "--out", out],
            env=os.environ | {"TMPDIR": str(scratch)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        )
        try:
            while process.poll() is None and not (appears(name, after) or appears(name, "out/unscored/*")):
                time.sleep(0.001)
            for delay in delays:
                time.sleep(delay / 1000)
                os.killpg(process.pid, number)  # As a terminal sends it.
            assert process.wait(60) == 130
            eventually(lambda: left_in(scratch), [], seconds=10)
            assert len(trials_in(out)) == len(list(out.glob("trials/*")))
        finally:
            process.kill()
            process.wait()
            for orphan in left_in(scratch):
                with suppress(psutil.NoSuchProcess):
                    orphan.kill()


def appears(folder, pattern):
    with suppress(OSError):  # A folder has gone meanwhile.
        return any(Path(folder).glob(pattern))


@pytest.mark.sandbox
@pytest.mark.parametrize("examples", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_eval_ends_with_130_and_leaves_no_process_whenever_it_is_interrupted(recording, examples):
    @settings(max_examples=examples, phases=[Phase.generate])
    @given(INTERRUPTS)
    def holds(drawn):
        interrupt_eval(recording, **drawn)

    holds()


def test_an_interrupt_within_a_finalizer_is_not_lost():
    program = """
import os, signal, time
from kubedrill.cli import main
class Dropped:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
@main.app.command()
def wait():
    Dropped()
    time.sleep(20)
main.main()
"""
    done = subprocess.run([sys.executable, "-c", program, "wait"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "")


def test_an_attempt_that_cannot_be_scored_is_stored_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr("kubedrill.evaluation.trial.Scorer", Mock(side_effect=ValueError("no groups")))
    made = Attempt(b"{}", Mock(truth=Mock(withheld=False)))
    with pytest.raises(NotScored):
        run_trial(tmp_path, TrialKey("i", "s", 1, "person", 1), None, lambda _: made)
    (stored,) = stored_unscored(tmp_path).values()
    assert "no groups" in stored.reason
