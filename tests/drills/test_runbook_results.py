"""What a rehearsal makes of a step's output, and what an agent is given of a team's runbooks."""

import json
import threading
from types import SimpleNamespace

import pytest

from kubedrill.agent.agents import find_agent
from kubedrill.agent.attempt import Assignment
from kubedrill.drills.agent_runbooks import with_runbooks
from kubedrill.drills.step_evidence import shown
from kubedrill.formats.drill import Drill, RunbookStep, RunbookUse
from kubedrill.formats.plan import Change, Root
from kubedrill.formats.scenario import Evidence

SERVICE = {"kind": "Service", "metadata": {"name": "cart", "namespace": "shop"}}
CHANGED, MADE, DELETED = (SERVICE, SERVICE), (None, SERVICE), (SERVICE, None)
ITSELF = {"source": "objects", "about": "Service/cart"}
PORT = ITSELF | {"contains": ['"targetPort":81']}
PLACED = (SERVICE, SERVICE | {"spec": {"selector": {"zone": "north-3c"}}})
MOUNTED = (SERVICE, SERVICE | {"spec": {"mounts": [{"name": "data", "mountPath": "/db", "readOnly": True}]}})
FIELD = ITSELF | {"contains": ["aFieldsName"]}
REFUSED = {"source": "logs", "contains": ["call to kubernetes failed", "403"]}


@pytest.mark.parametrize(
    ("change", "piece", "output", "is_shown"),
    [
        (CHANGED, REFUSED, "call to kubernetes failed: 403 Forbidden", True),
        (CHANGED, REFUSED, "call to kubernetes failed trace=a403f\nstatus 403", False),
        (CHANGED, PORT, "Name:  cart\nTargetPort:   81/TCP", True),
        (CHANGED, PORT, '"name": "cart",\n"targetPort": 81\n', True),
        (CHANGED, PORT, "  name: cart\n  targetPort: 8100", False),
        (CHANGED, PORT, "Name:  cart\nTargetPort: 80\nName:  web\nTargetPort: 81", False),
        (CHANGED, ITSELF, "NAME   TYPE\ncart   ClusterIP", False),
        (CHANGED, ITSELF, "apiVersion: v1\nkind: Service\nmetadata:\n  name: cart\n", True),
        (CHANGED, ITSELF, "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: cart\n", False),
        (CHANGED, ITSELF, "Name:  cart\nSession Affinity:  None", True),
        (CHANGED, ITSELF, "Name:  cart\nStrategyType:  Recreate", False),
        (PLACED, FIELD, "Name:  cart\nSelector:  zone=north-3c\nSession Affinity:  None", True),
        (PLACED, FIELD, "Name:  cart\nSelector:  <none>\nSession Affinity:  None", False),
        (MOUNTED, FIELD, "Name:  cart\n  /db from data (ro)\nSession Affinity:  None", True),
        (MOUNTED, FIELD, "Name:  cart\n  /db from data (rw)\nSession Affinity:  None", False),
        (MADE, ITSELF, "NAME   TYPE\ncart   ClusterIP", True),
        (MADE, ITSELF, "NAME   TYPE\ncarts   ClusterIP", False),
        (DELETED, ITSELF, 'Error from server (NotFound): services "cart" not found', True),
        (DELETED, ITSELF, 'Error from server (NotFound): pods "cart" not found', False),
    ],
)
def test_evidence_is_recognised_in_kubectls_formats(change, piece, output, is_shown):
    root = Root(change=Change(before=change[0], after=change[1], manager="m"), evidence=[Evidence(**piece)])
    assert bool(shown(root, output)) == is_shown


@pytest.mark.parametrize(
    ("name", "step", "evidence", "verdict", "passes"),
    [
        ("a.md", {}, {"Job/a": 1}, "step 1 shows the evidence of Job/a", True),
        ("a.md", {}, {"Job/a": 1, "Job/b": None}, "no step shows the evidence of Job/b", False),
        ("a.md", {"failure": "it broke"}, {"Job/a": 1}, "step 1 failed: it broke", False),
        ("a.md", {"skipped": "it is manual"}, {"Job/a": None}, "a.md has no step to run", False),
        (None, None, {"Job/a": None}, "no runbook is for Down", False),
    ],
)
def test_a_read_only_runbook_must_work_and_show_every_root(name, step, evidence, verdict, passes):
    steps = [] if step is None else [RunbookStep(number=1, line=1, title="", script="", **step)]
    unused = {
        "seconds_to_diagnose": None,
        "seconds_to_recover": None,
        "changed": [],
        "calls": 0,
        "denied": [],
    }
    use = RunbookUse(name=name, alert="Down", evidence=evidence)
    drill = Drill(checks=[], reference="", steps=steps, runbook=use, **unused)
    assert (drill.verdict, not drill.failure) == (verdict, passes)


def test_an_agent_is_given_the_markdown_and_told_which_is_for_its_page(tmp_path):
    (books := tmp_path / "books/web").mkdir(parents=True)
    (books / "Down.md").write_text("Ask <whom>.")
    (books / "ground_truth.yaml").write_text("")
    (home := tmp_path / "home").mkdir()
    (home / "page.json").write_text(json.dumps([{"labels": {"alertname": "Down"}}]))
    plain = SimpleNamespace(settings=find_agent("cmd:true").settings, attempt=lambda given: given.briefing)
    agent = with_runbooks(plain, books.parent)
    told = agent.attempt(Assignment(home, None, 1, None, threading.Event(), "The page."))
    assert told.startswith("The page.")
    assert "For Down, there is runbooks/web/Down.md" in told
    assert [path.read_text() for path in (home / "runbooks/web").iterdir()] == ["Ask <whom>."]
    (books / "Down.md").write_text("Ask nobody.")
    assert plain.settings != agent.settings != with_runbooks(plain, books.parent).settings
