"""Named versions of the catalogue. A version fixes the scenarios that decoys and further roots come from.

`scenarios/versions/v1.yaml` lists the scenarios of `v1`. Where one of them has been edited since, its text
as `v1` had it lies in `scenarios/versions/v1/`. See docs/difficulty.md.
"""

from functools import cache
from pathlib import Path

from kubedrill.formats import scenario
from kubedrill.formats.documents import Strict, load
from kubedrill.formats.errors import BadInput
from kubedrill.formats.paths import shipped
from kubedrill.formats.scenario import Scenario


class _Listing(Strict):
    scenarios: list[str]


def versions() -> list[str]:
    """Oldest first."""
    return sorted((path.stem for path in _folder().glob("v*.yaml")), key=lambda name: int(name[1:]))


def resolve(version: str | None) -> str:
    """The version that a user named, or else the newest."""
    known = versions()
    if (name := known[-1] if version is None else version.strip().lower()) not in known:
        raise BadInput(f"unknown catalogue version {version!r}. This release has {', '.join(known)}.")
    return name


@cache
def scenarios_of(version: str) -> list[Scenario]:
    return [find(name, version) for name in load(_Listing, _folder() / f"{resolve(version)}.yaml").scenarios]


def find(name_or_path: str, version: str) -> Scenario:
    """A scenario as that version had it. A newer one, or a user's file, is taken as it is."""
    kept = {path.stem: path for path in (_folder() / version).glob("*.yaml")}.get(
        name_or_path.strip().lower()
    )
    return load(Scenario, kept) if kept else scenario.find(name_or_path)


def _folder() -> Path:
    return shipped("scenarios") / "versions"
