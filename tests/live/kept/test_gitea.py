"""A Helm chart of a program that others wrote. `make certify` plays all that fits it."""

import re
import shlex
import zipfile

import pytest

from tests.support import CHECKOUT, kubedrill, read_json, rows
from tests.support.apps import GITEA
from tests.support.experiments import assert_played, chaos

ROLLBACK = """```sh
helm history gitea
helm rollback gitea 1
```
"""


def documented(folder):
    """The three commands at the top of the page."""
    (folder / "examples").symlink_to(CHECKOUT / "examples")
    block = re.search(r"```sh\n(.*?)```", (CHECKOUT / "docs/own-application.md").read_text(), re.S)[1]
    for line in block.splitlines():
        kubedrill(*shlex.split(line, comments=True)[1:], cwd=folder)
    (incident,) = folder.glob("incidents/incidents/*")
    return incident


def rolled_back(folder):
    (book := folder / "book.md").write_text(ROLLBACK)
    kubedrill(
        "drill", "wrong-dns-policy", "--app", GITEA, "--seed", 1, "--runbook", book, "--out", folder / "d"
    )
    return read_json(folder / "d/results.json")["trials"]


def exported(folder):
    options = ["--app", GITEA, "--seed", 2, "--difficulty", "easy", "--out", folder / "experiment.json"]
    kubedrill("export", "password-rotated-on-one-side", *options)
    return folder, chaos(folder, "run")


@pytest.mark.outcome_of(play=documented)
def test_three_commands_lead_from_a_chart_to_an_incident(outcome, tmp_path):
    kubedrill("audit", outcome.parents[1])
    edges = {
        (edge["source"], edge["target"]) for edge in read_json(outcome / "snapshot/topology.json")["edges"]
    }
    assert {("gitea", "gitea-postgres"), ("gitea", "gitea-valkey")} < edges
    assert any('"kind":"Ingress"' in row["Body"] for row in rows(outcome, "objects"))
    kubedrill("pack", outcome.parents[1], "--out", tmp_path / "set.zip")
    with zipfile.ZipFile(tmp_path / "set.zip") as packed:
        texts = [packed.read(name).decode() for name in packed.namelist()]
    assert not [text for text in texts if "example-only" in text or "ZXhhbXBsZS1vbmx5" in text]


@pytest.mark.slow
@pytest.mark.outcome_of(play=rolled_back)
def test_helm_rollback_repairs_a_drill(outcome):
    (trial,) = outcome
    assert [check["passed"] for check in trial["drill"]["checks"]] == [True] * 5


@pytest.mark.slow
@pytest.mark.outcome_of(play=exported)
def test_chaos_toolkit_plays_it_without_storing_a_secret(outcome, kube):
    folder, done = outcome
    assert_played(folder, done, kube)
    for name in ("experiment.json", "journal.json"):
        assert not re.search("example-only|ZXhhbXBsZS1vbmx5", (folder / name).read_text())
