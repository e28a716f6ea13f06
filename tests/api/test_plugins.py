"""An agent, a sandbox and a provider from another package. The agent is the example in docs/plugins.md."""

import re

import pytest

from tests.support import CHECKOUT, read_json

OTHERS = """
from kubedrill.agent.sandboxes import SANDBOXES
from kubedrill.api.plugins import Prerequisite

def sandbox(equipment, progress):
    progress("opening the team's sandbox")
    return SANDBOXES["bubblewrap"](equipment, progress)

class Lab:
    name = "lab"
    def __init__(self, options): pass
    def kept(self): return None
    def checks(self): return [Prerequisite("badge", False, "none was shown", "ask for one")]
"""
ENTRY_POINTS = """
[kubedrill.agents]
first-alert = team_agent:FirstAlert
triage = team_agent:FirstAlert
broken = team_missing:Agent
[kubedrill.sandboxes]
team = team_others:sandbox
[kubedrill.providers]
lab = team_others:Lab
"""


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    (site := tmp_path / "site" / "team-1.dist-info").mkdir(parents=True)
    (site / "METADATA").write_text("Name: team\nVersion: 1\n")
    (site / "entry_points.txt").write_text(ENTRY_POINTS)
    example = re.search(r"```python\n(.*?)```", (CHECKOUT / "docs/plugins.md").read_text(), re.S)[1]
    (site.parent / "team_agent.py").write_text(example)
    (site.parent / "team_others.py").write_text(OTHERS)
    monkeypatch.syspath_prepend(site.parent)


@pytest.mark.sandbox
def test_its_agent_is_scored_in_its_sandbox(invoke, recording, tmp_path):
    said = invoke(
        "eval", recording, "--agent", "First-Alert", "--sandbox", "team", "--repeats", 1, "--out", "run"
    )
    assert "opening the team's sandbox" in said.err
    scores = {
        one["scenario"]: one["result"]["score"] for one in read_json(tmp_path / "run/results.json")["trials"]
    }
    assert scores == {"broken-rollout": 1, "network-policy-block": 0, "quota-exhaustion": 0}


def test_its_provider_is_asked(invoke):
    refusal = invoke("generate", "broken-rollout", "--cluster", "lab", "--out", "set", expect=2).err
    assert "badge: none was shown; ask for one" in refusal


def test_it_cannot_take_a_built_in_name():
    from kubedrill import api

    assert type(api.make_agent("triage")).__module__.startswith("kubedrill.")


def test_one_that_is_unknown_or_cannot_load_is_named(invoke, recording):
    def refusal(agent):
        return invoke("eval", recording, "--agent", agent, "--out", "run", expect=2).err

    assert "cannot be loaded from team_missing:Agent" in refusal("broken")
    assert "first-alert" in refusal("first-alerts")
