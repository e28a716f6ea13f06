"""Kills a command at a line that it prints, and checks what it has left."""

import re
import subprocess
import time
from contextlib import contextmanager

from kubedrill.formats.saved import load_incidents
from kubedrill.formats.trial import trials_in
from tests.support import KUBEDRILL


@contextmanager
def reaching(arguments, pattern, **options):
    """Yields the process and what it has printed, once that matches."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([KUBEDRILL, *map(str, arguments)], text=True, **pipes, **options) as process:
        printed = ""
        while not re.search(pattern, printed):
            line = process.stdout.readline()
            assert line, printed
            printed += line
        yield process, printed


def killed(arguments, pattern, delay, **options):
    with reaching(arguments, pattern, **options) as (process, printed):
        time.sleep(delay)
        process.kill()
    return printed


def assert_sound(folder):
    """Loading verifies every checksum."""
    incidents = load_incidents(folder) if any(folder.glob("incidents/*")) else []
    assert len(trials_in(folder)) == len(list(folder.glob("trials/*")))
    return incidents


def assert_whole(folder, incidents):
    assert len(assert_sound(folder)) == incidents
    assert list(folder.glob(".partial-*")) == []
