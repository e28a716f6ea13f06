"""Skips that are never silent: `make test` lists them at its end, and in CI a missing tool is a failure."""

import os
from pathlib import Path

import pytest

_MISSING = "missing tool: "


def skip_for_want_of(tool):
    pytest.skip(f"{_MISSING}{tool}")


def pytest_addoption(parser):
    parser.addoption(
        "--require-tools", action="store_true", help="fail a test that would skip for want of a tool"
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--require-tools") and _reason(report).startswith(_MISSING):
        report.outcome, report.longrepr = "failed", f"{_reason(report)} (and --require-tools is set)"
    return report


def pytest_terminal_summary(terminalreporter):
    """`make test` runs pytest several times, and each run adds to the one list."""
    if listing := os.environ.get("SKIPPED_TESTS_FILE"):
        with Path(listing).open("a") as stream:
            for report in terminalreporter.stats.get("skipped", []):
                print(f"  {report.nodeid}: {_reason(report)}", file=stream)


def _reason(report):
    return report.longrepr[2].removeprefix("Skipped: ")
