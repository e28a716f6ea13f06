"""What the report draws and counts, where it takes no browser to tell."""

import re
from datetime import datetime

import pytest

from kubedrill import api
from kubedrill.formats.incident import IncidentFolder
from kubedrill.formats.overview import stored_overviews
from kubedrill.formats.run import Price, load_run
from kubedrill.formats.saved import certified
from kubedrill.report import charts
from kubedrill.report.plays import ShownPlay
from kubedrill.scoring.old_overviews import up_to_date
from kubedrill.scoring.overview import overview_of
from tests.support import read_json
from tests.support.runs import made_run


@pytest.fixture(scope="module")
def overview(hard):
    return overview_of(certified(IncidentFolder(*hard.glob("incidents/*"))))


def users_errors(overview):
    return next(one.error_share for one in overview.traffic.series if one.service == "gateway-svc")


def marks(overview):
    return {row.mark: row.time for row in ShownPlay.of_snapshot(overview).rows if row.mark}


def at(clock):
    return pytest.approx(datetime.fromisoformat(f"2026-12-29T{clock}Z").timestamp(), abs=0.1)


def test_errors_begin_after_the_fault_and_stay_up_to_the_end(overview):
    errors, traffic = users_errors(overview), overview.traffic
    first = next(place for place, share in enumerate(errors) if share)
    assert traffic.start + first * traffic.step >= marks(overview)["fault"] - 1e-3
    assert errors[-4:] == [round(2 / requests, 3) for requests in (12, 11, 12, 12)]  # As the spans count.


def test_the_page_is_marked_when_it_fired_and_a_standing_alert_is_not(overview):
    alerts = [(one.subject, one.time) for one in overview.timeline if one.kind == "alert"]
    assert alerts[0] == ("TargetDown", at("15:32:38.5"))
    assert marks(overview)["page"] == at("15:32:52.8")


def test_the_users_line_is_on_top_and_a_service_keeps_its_colour(invoke, recording, tmp_path):
    invoke("report", recording, "--out", "page.html")
    (article,) = (
        one for one in (tmp_path / "page.html").read_text().split("<article") if "<h1>network" in one
    )
    errors, latency = (
        re.findall(r'<path class="series (\w+)"[^>]*><title>([\w-]+)', plot)
        for plot in article.split('class="plot"')[1:]
    )
    assert errors[-1] == latency[-1] == (charts.ENTRY, "gateway")
    assert len(errors) > 1
    assert set(errors) < set(latency)
    assert len(dict(latency)) == len(latency)


def test_an_old_overview_is_made_anew_from_the_incident_beside_it(hard, overview):
    (old,) = stored_overviews(hard).values()
    assert up_to_date(old, hard) == overview


def test_an_old_overview_alone_loses_its_part_step_and_claims_no_more_than_it_knows(hard, tmp_path):
    (old,) = stored_overviews(hard).values()
    mended = up_to_date(old, tmp_path)
    assert (users_errors(old)[-1], users_errors(mended)[-1]) == (0, 0.167)
    assert (mended.traffic.entry, marks(mended)["page"]) == ("gateway-svc", at("15:32:50.1"))
    assert [(reach.services, reach.whole_namespace) for reach in mended.reach] == [([], False)] * 2


def run_of(folder, incident, score, **settings):
    """Of one incident, whose number is given."""
    made_run(folder, [[]] * incident + [[score]])
    run = load_run(folder)
    news = {"incidents": {f"i{incident}": ""}, "settings": run.settings.model_copy(update=settings)}
    run.model_copy(update=news).save(folder)
    return folder


def test_runs_of_one_agent_on_different_incidents_are_one_row(invoke, tmp_path):
    runs = [run_of(tmp_path / "monday", 0, 1), run_of(tmp_path / "friday", 1, 0)]
    invoke("report", *runs, "--out", "page.html", "--out", "results.json")
    (one,) = read_json(tmp_path / "results.json")["agents"]
    assert (one["agent"], one["mean_score"], one["trials"], one["unscored"]) == ("cmd:x", 0.5, 2, 0)
    assert [one["run"], *one["more_runs"]] == list(map(str, runs))
    assert "1 agent on 2 incidents" in (tmp_path / "page.html").read_text()
    assert len(api.load_results(runs).agents) == 1
    assert "the runs share no incident" in invoke("report", runs[0], "--baseline", runs[1], expect=3).out


@pytest.mark.parametrize(
    ("incident", "settings", "counted"),
    [(0, {}, "1 agent, in 2 runs,"), (1, {"time_limit": 9}, "2 agents on")],
)
def test_runs_stay_apart_if_they_share_an_incident_or_differ(invoke, tmp_path, incident, settings, counted):
    runs = [run_of(tmp_path / "monday", 0, 1), run_of(tmp_path / "friday", incident, 0, **settings)]
    invoke("report", *runs, "--out", "page.html")
    assert [one.agent for one in api.load_results(runs).agents] == ["cmd:x (monday)", "cmd:x (friday)"]
    assert counted in (tmp_path / "page.html").read_text()


def test_a_column_is_headed_by_its_agents_name(invoke, tmp_path):
    invoke("report", made_run(tmp_path / "run", [[1]], agent="llm:small"), "--out", "page.html")
    headings = re.findall(
        r'<th[^>]*><span class="rank"[^>]*>1</span>([^<]*)', (tmp_path / "page.html").read_text()
    )
    assert [heading.strip() for heading in headings] == ["llm:small"] * 4


@pytest.mark.parametrize(
    ("price", "shown"), [(None, "$0.25"), (Price(input=1, output=1, cached=1), "0.25 at --price")]
)
def test_a_cost_has_its_unit(invoke, tmp_path, price, shown):
    run = load_run(folder := made_run(tmp_path / "run", [[1]], cost=0.25))
    run.model_copy(update={"settings": run.settings.model_copy(update={"price": price})}).save(folder)
    invoke("report", folder, "--out", "page.html")
    assert (
        re.findall(r"\$?0\.25(?: at --price)?", (tmp_path / "page.html").read_text().partition("<main")[2])
        == [shown] * 3
    )


def test_colour_codes_are_left_out_of_a_transcript(invoke, tmp_path):
    run = made_run(tmp_path / "run", [[1]])
    printed = "\x1b[1;31mError\x1b(B\x1b[m: see \x1b]8;;file:///a\x07this\x1b]8;;\x1b\\\x1b[2K\n\t<b>\x00"
    (run / "trials/i0-1/transcript.txt").write_text(printed)
    invoke("report", run, "--out", "page.html")
    assert "<pre>Error: see this\n\t&lt;b&gt;\\x00</pre>" in (tmp_path / "page.html").read_text()
