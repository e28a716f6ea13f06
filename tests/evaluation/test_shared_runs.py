"""Two commands with one --out. The second starts while the first has yet to finish a trial."""

import pytest

from kubedrill import api
from kubedrill.formats.run import load_run
from tests.support import by_scenario

pytestmark = pytest.mark.sandbox


def evaluate_around(inner, incident, out, agent):
    def on_event(event):
        if "sandbox" in event.message:
            inner()

    return api.evaluate(incident, out=out, agent=agent, repeats=1, progress=on_event)


def test_other_settings_or_incidents_are_refused_and_the_same_are_not(recording, tmp_path):
    incident, other, _ = by_scenario(recording).values()
    agent, slower = (api.make_agent("cmd:true", time_limit=limit) for limit in (10, 20))
    shared = []

    def inner():
        with pytest.raises(api.BadInput, match=r"(?s)another command.*time_limit: 10 there, 20 here"):
            api.evaluate(incident, out=tmp_path, agent=slower, repeats=1)
        with pytest.raises(api.BadInput, match="another set of incidents"):
            api.evaluate(other, out=tmp_path, agent=agent, repeats=1)
        shared.append(api.evaluate(incident, out=tmp_path, agent=agent, repeats=1))

    done = evaluate_around(inner, incident, tmp_path, agent)
    assert [one.failure for one in (*shared, done)] == [None, None]
    assert load_run(tmp_path).settings == agent.settings
    assert list(tmp_path.glob(".*")) == []
