"""The page for a failed drill, a runbook's drill and a hard incident, all recorded from a real cluster."""

import json
import re
from datetime import UTC, datetime

import pytest

from kubedrill.report.charts import HEIGHT
from tests.report.conftest import unpacked
from tests.support import kubedrill, read_json

pytestmark = pytest.mark.sandbox


@pytest.fixture(scope="module")
def runs(hard, tmp_path_factory):
    folder = unpacked("drills", tmp_path_factory)
    kubedrill("eval", hard, "--repeats", 1, "--out", folder / "hard")
    kubedrill(
        "report", *(folder / name for name in ("failed", "runbook", "hard")), "--out", folder / "page.html"
    )
    return folder


def opened(browser, runs, name, width=1280):
    """The page of that run's one trial, and the folder of the trial."""
    (trial,) = (runs / name).glob("trials/*")
    page = browser.new_page(viewport={"width": width, "height": 844})
    page.goto(f"{(runs / 'page.html').as_uri()}#incident-{read_json(trial / 'trial.json')['incident']}")
    return page, trial


def drawn_times(page, day):
    """Of the error plot: when each mark is drawn, going by the axis, and where the line of users ends."""
    plot = page.locator("article:visible svg.plot").first
    start, _, end = (
        datetime.fromisoformat(f"{datetime.fromtimestamp(day, UTC):%F}T{text}Z").timestamp()
        for text in plot.locator("text.tick").all_text_contents()
    )
    marks = {
        line.text_content().partition(" at ")[0]: start
        + (end - start) * float(line.get_attribute("x1")[:-1]) / 100
        for line in plot.locator("line.mark").all()
    }
    return marks, int(re.findall(r"[V,](\d+)H", plot.locator("path.series").last.get_attribute("d"))[-1])


def test_a_failed_drill_shows_as_one_and_its_errors_stay_up(browser, runs):
    page, trial = opened(browser, runs, "failed")
    history = read_json(trial / "history.json")
    marks, last_height = drawn_times(page, history["began"])
    fault, paged = (
        next(one["time"] for one in history["timeline"] if one.get("role") == role)
        for role in ("fault", "page")
    )
    assert marks == pytest.approx({"fault": fault, "page": paged}, abs=0.1)
    assert (fault < paged < history["began"], last_height < HEIGHT) == (True, True)
    assert "not repaired, score 1.00" in " ".join(
        page.locator("article:visible summary").first.inner_text().split()
    )
    page.get_by_role("link", name="All results").locator("visible=true").click()
    assert page.locator("tr:visible", has_text="not repaired").count() == 1


def test_a_runbooks_drill_is_drawn_through_its_repair(browser, runs):
    page, trial = opened(browser, runs, "runbook")
    history, calls = read_json(trial / "history.json"), (trial / "api_calls.jsonl").read_text().splitlines()
    marks, last_height = drawn_times(page, history["began"])
    first_write = next(call["time"] for call in map(json.loads, calls) if call["method"] != "GET")
    assert (marks["first action"], marks["recovered"]) == pytest.approx(
        (first_write, history["recovered"]), abs=0.1
    )
    assert (marks["page"] < marks["first action"] < marks["recovered"], last_height) == (True, HEIGHT)


def test_a_hard_incidents_marks_are_its_fault_and_its_page(browser, runs, hard):
    page, _ = opened(browser, runs, "hard")
    record = read_json(*hard.glob("incidents/*/incident.json"))
    fault = datetime.fromisoformat(record["window"]["fault"]).timestamp()
    pages = next(part for part in record["certificate"] if part["name"] == "broken")["observations"]["alerts"]
    since = min(datetime.fromisoformat(alert["activeAt"]).timestamp() for alert in pages)
    marks, last_height = drawn_times(page, fault)
    assert fault <= marks["fault"] < since
    assert 2 <= marks["page"] - since < 4  # The rule waits for two seconds, and is sampled each second.
    assert last_height < HEIGHT


@pytest.mark.parametrize("name", ["failed", "runbook", "hard"])
@pytest.mark.parametrize("width", [390, 1920])
def test_the_result_comes_first_and_nothing_is_cut_off(browser, runs, name, width):
    page, _ = opened(browser, runs, name, width)
    shown = page.locator("article:visible")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert shown.locator(".result summary").first.bounding_box()["y"] < 400
    picture = shown.locator("svg.topology")
    edge = picture.bounding_box()["x"] + picture.bounding_box()["width"]
    assert (
        max(box["x"] + box["width"] for box in (one.bounding_box() for one in picture.locator("rect").all()))
        <= edge
        <= width
    )
    assert shown.locator(".timeline tr:visible td:last-child").first.bounding_box()["width"] > 200


def test_scores_are_in_sight_on_a_phone(browser, runs):
    page = browser.new_page(viewport={"width": 390, "height": 844})
    page.goto((runs / "page.html").as_uri())
    score = page.locator("#leaderboard tr").nth(1).get_by_text(re.compile(r"^\d\.\d\d$")).first.bounding_box()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert score["x"] + score["width"] <= 390
