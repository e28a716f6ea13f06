import os
import threading
from types import SimpleNamespace

import pytest

from kubedrill.formats.drill import Check
from kubedrill.operator.drill.grading import fairly
from kubedrill.operator.drill.holding import Starved, Venue

BUSY, CALM = 10_000, 0


def judged(monkeypatch, looks, loads):
    site = SimpleNamespace(one_machine=True, light_nodes=True)
    monkeypatch.setattr(os, "getloadavg", lambda: (loads.pop(0),))
    venue = Venue(None, site, threading.Event(), lambda _: None)
    check = fairly(lambda: Check(name="soaked", passed=looks.pop(0), finding="a 503"), venue)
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
