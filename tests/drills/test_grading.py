import os

import pytest

from kubedrill.cluster.pacing import Starved, WavePacer
from kubedrill.cluster.testbed import Testbed
from kubedrill.drills.grading import retried_if_starved
from kubedrill.formats.drill import Check

BUSY, CALM = 10_000, 0


def judged(monkeypatch, looks, loads):
    monkeypatch.setattr(os, "getloadavg", lambda: (loads.pop(0),))
    testbed = Testbed(None, None, WavePacer())
    check = retried_if_starved(
        lambda: Check(name="soaked", passed=looks.pop(0), finding="a 503"), testbed, print
    )
    assert not looks
    return check.passed


def test_a_failure_on_a_calm_machine_stands(monkeypatch):
    assert not judged(monkeypatch, [False], [CALM])


@pytest.mark.parametrize("passes", [True, False])
def test_a_failure_on_a_busy_machine_is_judged_again_in_the_calm(monkeypatch, passes):
    assert judged(monkeypatch, [False, passes], [BUSY, CALM, CALM]) == passes


def test_a_machine_that_is_busy_again_gives_no_grade(monkeypatch):
    with pytest.raises(Starved, match="a 503"):
        judged(monkeypatch, [False, False], [BUSY, CALM, BUSY])
