"""The report, as a browser and a spreadsheet read it."""

import csv
import json
import shlex
import shutil
import tarfile

import pytest

from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.snapshot import FILES, LOG_COLUMNS, write_table
from tests.support import CHECKOUT, by_scenario, read_json, rows
from tests.support.runs import made_run

MARKUP = "</pre></svg><img src=x onerror=\"document.title='taken'\"><script>document.title='taken'</script>"


@pytest.mark.sandbox
def test_the_report_in_a_browser(browser, invoke, recorded, tmp_path):
    from playwright.sync_api import expect

    incident = IncidentFolder(by_scenario(recorded)["network-policy-block"])
    logs = [
        row | {"Body": MARKUP} if row["SeverityText"] != "INFO" else row
        for row in rows(incident.path, "logs")
    ]
    write_table(incident.snapshot / FILES["logs"], LOG_COLUMNS, logs)
    incident.record.write_text(json.dumps(read_json(incident.record) | {"checksums": incident.checksums()}))
    answer = shlex.quote(json.dumps({"root_cause_entities": [MARKUP]}))
    command = f"cmd:grep -m1 onerror {FILES['logs']}; echo {answer} >agent_output.json"
    invoke("eval", incident.path, "--agent", command, "--repeats", 1, "--out", "planted")
    invoke("report", recorded, "planted", "--out", "elsewhere/report.html")
    shutil.rmtree(recorded)

    # The page's policy would hide a failure to escape.
    page, fetched = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((tmp_path / "elsewhere/report.html").as_uri())
    expect(page.locator("#leaderboard tr").nth(1)).to_contain_text("triage")
    shown = page.locator("article:visible")
    expect(shown).to_have_count(0)

    page.get_by_role("link", name="network-policy-block").click()
    expect(page.locator("#leaderboard")).to_be_hidden()
    expect(shown.locator("tr", has_text="NetworkPolicy/cart-ingress root")).to_contain_text("changed in spec")
    expect(shown.locator("tr", has_text="first warning").first).to_contain_text(MARKUP)
    expect(shown.locator("svg .root text")).to_have_text(["NetworkPolicy", "cart-ingress"])
    expect(shown.locator("svg .governed text")).to_have_text("cart")
    expect(shown.locator("path.series").first).to_be_visible()
    expect(shown).to_contain_text("alone restored health")
    trial = shown.locator(".result > details").last
    trial.locator("summary").first.click()
    expect(trial.locator("li code").first).to_have_text(MARKUP)
    trial.get_by_text("Transcript", exact=True).click()
    expect(trial.locator("pre:visible").last).to_contain_text("<script>document.title")

    assert (page.title(), page.locator("img, script").count(), len(fetched)) == (
        "kubedrill results",
        0,
        1,
    )
    page.get_by_role("link", name="All results").click()
    expect(page.locator("#leaderboard")).to_be_visible()


def test_the_spreadsheet_holds_no_formula_and_no_zero_for_unknown(invoke, tmp_path):
    run = made_run(tmp_path / "run", [[1, 0.5]], served_model="\t=HYPERLINK(1);@SUM(2)")
    invoke("report", run, "--out", "trials.CSV", "--out", "results.json")
    with (tmp_path / "trials.CSV").open() as stream:
        cells = [(row["score"], row["cost"], row["served_model"]) for row in csv.DictReader(stream)]
    assert cells == [(score, "", "'=HYPERLINK(1);'@SUM(2)") for score in ("1.0", "0.5")]
    assert read_json(tmp_path / "results.json")["agents"][0]["mean_score"] == 0.75


def test_a_recorded_run_of_version_2_is_rescored_and_reported(invoke, recording, tmp_path):
    """SmolLM2-135M-Instruct behind llama.cpp, on the incidents of version 1's recording."""
    with tarfile.open(CHECKOUT / "tests/recorded/v2.tar.xz") as archive:
        archive.extractall(tmp_path / "run", filter="data")
    assert "3 trials, of which 0 changed" in invoke("rescore", "run", "--truths", recording).err
    printed = invoke("report", "run", recording, "--out", "page.html").out
    assert "triage against llm:smollm2: +1.00" in printed
    assert "served by smol.gguf" in (tmp_path / "page.html").read_text()
