"""What commit b4c712b stored and offered. tests/live/kept/test_released.py has what needs a cluster."""

import importlib
import runpy
import shutil
import sys

import pytest
import typer

from kubedrill import api
from kubedrill.cli.main import app
from kubedrill.formats import scenario
from kubedrill.formats.progress import Reporter
from kubedrill.planning.selection import Selection, select
from tests.support import CHECKOUT, read_json, released
from tests.support.runs import answering


@pytest.fixture
def stored(tmp_path):
    return released.unpack(tmp_path)


def mean(run):
    (agent,) = read_json(run / "results.json")["agents"]
    return agent["mean_score"]


def test_every_command_and_option_exists(stored):
    for words, options in read_json(stored / "options.json").items():
        command = typer.main.get_command(app)
        for word in words.split():
            command = command.commands[word]
        assert set(options) <= {
            name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)
        }, words


def test_the_run_opens_in_report_rescore_and_audit(invoke, stored):
    assert "triage: mean score 1.00 over 3 incidents" in invoke("report", "run").out
    invoke("report", "run", "--out", "page.html")
    assert "quota-exhaustion" in (stored / "page.html").read_text()
    assert "rescored 9 trials, of which 0 changed" in invoke("rescore", "run").err
    assert mean(stored / "run") == 1
    assert '"bad": []' in invoke("audit", "run", "--json").out


@pytest.mark.sandbox
def test_the_run_is_evaluated_anew_and_resumed(invoke, stored):
    invoke("eval", "run", "--repeats", 1, "--out", "anew")
    assert mean(stored / "anew") == 1
    before = {path: path.read_bytes() for path in stored.glob("run/trials/*/trial.json")}
    invoke("eval", "run", "--repeats", 4, "--out", "run")
    assert len(list(stored.glob("run/trials/*"))) == 12
    assert {path: path.read_bytes() for path in before} == before


def test_the_runs_incidents_are_replayed_from_their_plans(stored):
    plans = {
        read_json(path)["scenario"]: read_json(path)["plan"] for path in stored.glob("run/*/*/incident.json")
    }
    replays = select(Selection([str(stored / "run")]), Reporter(), cluster_decoys=True)
    assert {one.scenario: one.plan.model_dump(mode="json") for one in replays} == plans


@pytest.mark.sandbox
def test_the_captured_incident_opens_in_eval_also_from_its_archive(invoke, stored):
    invoke("unpack", "captured.zip", "--out", "unpacked")
    (root,) = api.score(api.load_incidents(stored / "captured")[0], []).missed
    for folder in ("captured", "unpacked"):
        invoke("eval", folder, "--agent", f"cmd:{answering(root)}", "--repeats", 1, "--out", f"{folder}-run")
        assert mean(stored / f"{folder}-run") == 1


def test_the_scenario_and_the_application_load_and_give_a_plan(stored):
    notes = shutil.copytree(CHECKOUT / "examples/notes", stored / "notes")
    shutil.copy(stored / "app.yaml", notes)
    assert scenario.find(str(stored / "scenario.yaml")).name == "store-address-mistyped"
    (drawn,) = select(
        Selection([str(stored / "scenario.yaml")], 1, app=notes), Reporter(), cluster_decoys=True
    )
    assert drawn.plan.roots[0].change.entity.name == "api"
    assert drawn.plan.model_dump(mode="json")["app"]["keepsake"]["container"] == "store"


def test_a_program_written_against_the_api_runs(stored, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["use_api.py", str(stored / "run")])
    assert sorted(runpy.run_path(str(stored / "use_api.py"))["scores"]) == [0, 0, 1]


def test_every_function_that_the_experiment_names_exists(stored):
    experiment = read_json(stored / "experiment.json")
    steps = [
        *experiment["method"],
        *experiment["rollbacks"],
        *experiment["steady-state-hypothesis"]["probes"],
    ]
    for provider in (step["provider"] for step in steps):
        assert callable(getattr(importlib.import_module(provider["module"]), provider["func"]))
    control = importlib.import_module(experiment["controls"][0]["provider"]["module"])
    assert callable(control.before_experiment_control)
