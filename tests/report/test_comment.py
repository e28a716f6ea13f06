"""`report --out FILE.md`, as a Markdown reader sees it."""

import pytest
from markdown_it import MarkdownIt

from tests.support import SCENARIOS
from tests.support.runs import made_run


def table_rows(path):
    """Each cell as the kinds and the text of what is in it."""
    rows = []
    for token in MarkdownIt("commonmark").enable("table").parse(path.read_text()):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and token.level == 4:
            rows[-1].append([(one.type, one.content) for one in token.children if one.content])
    return rows


def texts(path):
    return [["".join(text for _, text in cell) for cell in row] for row in table_rows(path)]


@pytest.mark.parametrize("name", ["r.md", "R.MD", "r.markdown"])
def test_the_gate_comes_first_and_the_worst_incident_leads(invoke, tmp_path, name):
    new, old = made_run(tmp_path / "new", [[0.5]] + [[0]] * 7), made_run(tmp_path / "old", [[1]] * 8)
    invoke("report", new, "--baseline", old, "--out", name, expect=1)
    assert (
        (tmp_path / name).read_text().startswith("## kubedrill results\n\n**Failed.** `cmd:x (new)` against")
    )
    rows = texts(tmp_path / name)
    assert [row[1] for row in rows if row[0].startswith("cmd:x")] == ["1.00", "0.06"]
    assert rows[-2:] == [["s7", "i7", "1.00", "0.00"], ["s0", "i0", "1.00", "0.50"]]


@pytest.mark.parametrize("agent", ["cmd:a | b \\| c", "cmd:``x` @team #1 <img src=x> [a](b) `"])
def test_a_name_stays_text(invoke, tmp_path, agent):
    invoke("report", made_run(tmp_path / "run", [[1]], agent=agent), "--out", "r.md")
    assert table_rows(tmp_path / "r.md")[1][:2] == [[("code_inline", agent)], [("text", "1.00")]]


def test_a_long_run_fits_in_a_comment_and_says_what_is_left_out(invoke, tmp_path):
    invoke("report", made_run(tmp_path / "run", [[1]] * 60), "--out", "r.md")
    assert len(texts(tmp_path / "r.md")) == 2 + 1 + 50
    assert "And 10 more." in (tmp_path / "r.md").read_text()


def test_without_truths_it_names_no_incident(invoke, recording, tmp_path):
    for options, named in (([], list(SCENARIOS)), (["--no-truths"], [])):
        invoke("report", recording, "--out", "r.md", *options)
        assert [name for name in SCENARIOS if name in (tmp_path / "r.md").read_text()] == named
        assert texts(tmp_path / "r.md")[1][:2] == ["triage", "1.00"]
