"""Knows the files that tell an incident's cause, so that `--file` brings none of them to an agent.

Most are known by how they begin: `report --out` takes any name, and an agent may have a `results.json` too.
"""

import re
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

_NAMES = ("ground_truth.yaml", "incident.json", "trial.json")
_HEAD_BYTES = 4096
_OURS = r'\{"version":\d+,'
# Each is matched with the white space taken out.
_BEGINNINGS = {
    "a run's results": [
        _OURS + r'("truths":true,)?"agents":\[\{"agent":',
        r"version[,;]agent[,;]incident[,;]scenario[,;]",
        r'<\?xml[^>]*><testsuites><testsuite[^>]*><testcaseclassname="[^"]*"name="seed\d',
    ],
    "a run's report": [r"<!doctypehtml>.*<title>kubedrillresults", r"#+kubedrillresults"],
    "a record of an incident or a trial": [
        _OURS + r'("(id|incident)":"[\w-]+",)?"scenario":"[^"]*",("family":"[^"]*",)?"seed":',
        _OURS + r'"name":"[^"]*","family":"[^"]*","roots":',
    ],
    "an exported experiment": [r'\{"title":.*"configuration":\{"namespace":"[\w-]+","hold":'],
    "a ground truth": [r"metadata:version:v1fault:", r"(---)?apiVersion:itbench\.io/v1kind:GroundTruth"],
}
_PATTERNS = {what: re.compile("|".join(starts).encode()) for what, starts in _BEGINNINGS.items()}


def telling(path: Path) -> str | None:
    """What it is, if it tells a cause."""
    if path.name in _NAMES:
        return "a part of an incident or a trial"
    if not path.is_file():
        return None
    if path.suffix.lower() == ".zip":
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            if any(PurePosixPath(name).name in _NAMES for name in archive.namelist()):
                return "an archive of incidents or trials"
    with path.open("rb") as stream:
        head = b"".join(stream.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf").split())
    return next((what for what, pattern in _PATTERNS.items() if pattern.match(head)), None)
