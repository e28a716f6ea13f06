"""The command, run within the test's process and folder, which saves a second of imports each time."""

import sys

import pytest

from kubedrill.cli.main import main


@pytest.fixture
def invoke(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["kubedrill", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        assert ending.value.code == expect, printed
        return printed

    return run
