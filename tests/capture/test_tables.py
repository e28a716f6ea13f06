"""A snapshot's tables, and the order of a capture's logs."""

from hypothesis import given
from hypothesis import strategies as st

from kubedrill.capture import spool
from kubedrill.capture.recorder import Container
from kubedrill.formats.snapshot import read_table, timestamp, write_table

TEXT = st.text('ab"\t\r\n\\ é\u2028')
CELL = TEXT | st.none() | st.integers() | st.dictionaries(TEXT, TEXT)


@given(st.lists(st.fixed_dictionaries({"first": CELL, "second": CELL})))
def test_any_cell_is_read_back_as_it_was_written(tmp_path_factory, rows):
    file = tmp_path_factory.getbasetemp() / "table.tsv"
    write_table(file, ("first", "second"), rows)
    spelled = [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in rows]
    assert list(read_table(file)) == spelled


def test_logs_that_fill_many_runs_come_out_by_time_and_then_as_they_came(monkeypatch):
    monkeypatch.setattr(spool, "_RUN_CHARACTERS", 5000)
    lines = [(number * 7 % 50, f"pod-{number % 3}", str(number)) for number in range(200)]
    entries = ((at, Container(pod, "main", "web"), {"message": text}) for at, pod, text in lines)
    assert [
        (row["Timestamp"], row["ResourceAttributes"]["k8s.pod.name"], row["Body"])
        for row in spool.in_order(entries, "shop")
    ] == [(timestamp(at), pod, text) for at, pod, text in sorted(lines, key=lambda line: line[0])]
