"""A drill that the failure of its command stops. The cluster and kopf are left out."""

import asyncio
import threading
from unittest.mock import Mock

import pytest

from kubedrill.cluster.kube import ApiError
from kubedrill.formats import scenario
from kubedrill.formats.errors import Stopped
from kubedrill.formats.plan import Recipe
from kubedrill.formats.trial import stored_unscored
from kubedrill.operator import controller
from kubedrill.operator.config import OperatorConfig
from kubedrill.operator.handlers import drills
from kubedrill.operator.handlers.player import Player
from kubedrill.planning.draws import draw


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        (ApiError(500, "lost the watch on Drill"), "its command failed: lost the watch on Drill"),
        (KeyboardInterrupt(), "it was interrupted"),
    ],
)
def test_it_is_stored_with_what_stopped_it(tmp_path, monkeypatch, ending, reason):
    begun, registry = threading.Event(), Mock()

    def drill(_draw, testbed, *_, **__):
        begun.set()
        testbed.stop.wait(60)
        raise Stopped

    for name in ("played_kinds", "site", "pacer_for"):
        monkeypatch.setattr(controller, name, Mock(return_value=["Drill"]))
    monkeypatch.setattr(controller, "registry", registry)
    monkeypatch.setattr(controller.kopf, "operator", lambda **_: asyncio.sleep(0))
    for name in ("access", "site"):
        monkeypatch.setattr(drills, name, Mock())
    monkeypatch.setattr(drills.lifecycle, "drill", drill)
    monkeypatch.setattr(Player, "admit", lambda *arguments: Mock(stop=arguments[-1]))
    responder = Mock(settings=Mock(agent="person"))
    config = OperatorConfig(tmp_path, 1, holds_drills=True, responder_for=lambda _: responder)
    spec = draw(scenario.find("quota-exhaustion"), 1, Recipe()).spec | {"readOnly": False, "repeat": 1}

    def command():
        with controller.operating(Mock(), config, "run"):
            _, _, handler, player, plays = registry.register_played.call_args.args
            plays.submit(lambda stop: handler(player, {"spec": spec}, Mock(), stop), threading.Event())
            assert begun.wait(60)
            raise ending

    with pytest.raises(type(ending)):
        command()
    assert [one.reason for one in stored_unscored(tmp_path).values()] == [reason]
