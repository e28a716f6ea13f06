"""A team's application, with an image and a rule of its own. `make certify` plays all that fits it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import apps
from tests.exports import every_byte
from tests.support import kubedrill, read_json, rows


@pytest.fixture(scope="module")
def played(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    app = ["--app", apps.with_own_image(folder / "notes"), "--seed", 1]
    (book := folder / "book.md").write_text("```sh\nkubectl rollout undo deployment/$deployment\n```\n")
    with ThreadPoolExecutor(1) as pool:
        drill = pool.submit(
            kubedrill, "drill", "broken-rollout", *app, "--runbook", book, "--out", folder / "d"
        )
        done = kubedrill("generate", "network-policy-block", "retry-storm", *app, "--out", folder)
        yield folder, done.stderr, drill


def test_it_certifies_and_shows_no_credential(played):
    folder, said, _ = played
    assert "retry-storm: skipped, it is written for the shop" in said
    (incident,) = folder.glob("incidents/*")
    kubedrill("audit", folder)
    assert any(row["Body"].startswith("<redacted:") for row in rows(incident, "logs"))
    assert {row["ServiceName"] for row in rows(incident, "logs")} >= {"web", "api", "stats"}
    shown = every_byte(incident / "snapshot")
    assert "example-only" not in shown
    assert "images.team.example-5000/shop/toolbox" in shown


def test_its_own_rule_fires_beside_ours(played):
    (page,) = played[0].glob("incidents/*/snapshot/alerts/*alerting_state*")
    fired = {
        (one["labels"]["alertname"], one["labels"]["service"]) for one in read_json(page)["data"]["alerts"]
    }
    assert fired == {("RequestErrorRate", "web"), ("NotesNotSaved", "web")}


def test_a_runbook_is_graded_on_it(played):
    folder, _, drill = played
    drill.result()
    (trial,) = read_json(folder / "d/results.json")["trials"]
    assert [check["passed"] for check in trial["drill"]["checks"]] == [True] * 4
