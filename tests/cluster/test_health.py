import time

import pytest

from kubedrill.cluster import health

PAGE = {"labels": {"alertname": "RolloutStuck", "service": "cart"}}


class Fading:
    """Its page outlasts so many looks, and has gone just before the next."""

    def __init__(self, looks):
        self.looks, self.cleared = looks, None

    def requests(self, since):
        return {"succeeded": 100, "failed": 0, "last_failure": None}

    def pages(self):
        self.looks -= 1
        if self.looks >= 0:
            return [PAGE]
        self.cleared = self.cleared or time.time()
        return []


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(health, "_PERIOD", 0.01)


@pytest.mark.parametrize("looks", [1, 3])
def test_a_healthy_spell_begins_once_the_page_is_seen_to_be_gone(looks):
    monitor = Fading(looks)
    seen = health.await_health(monitor, hold=0.05, within=60, stop=None)
    assert (seen["verdict"], seen["waited_for"]) == ("healthy", ["RolloutStuck on cart still held"])
    assert seen["from"] >= health.iso(monitor.cleared)
