"""Named versions of the catalogue. A version fixes the scenarios that decoys and further roots come from.

`scenarios/versions/v1.yaml` lists the scenarios of `v1`. Where one of them has been edited since, its text
as `v1` had it lies in `scenarios/versions/v1/`. See docs/difficulty.md.
"""

from functools import cache
from pathlib import Path

from kubedrill.formats import scenario
from kubedrill.formats.documents import Strict, load, parse_yaml, read_bytes, suggestion, validate
from kubedrill.formats.errors import BadInput
from kubedrill.formats.expert import ExpertScenario, built_in_experts, is_expert
from kubedrill.formats.paths import shipped
from kubedrill.formats.scenario import Scenario

type AnyScenario = Scenario | ExpertScenario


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


def find_any(name_or_path: str, version: str) -> AnyScenario:
    """Expert scenarios are in no version, since no other plan depends on one."""
    name, path, experts = name_or_path.strip().lower(), Path(name_or_path), built_in_experts()
    if name in experts:
        return load(ExpertScenario, experts[name])
    if name not in scenario.built_in():
        if path.is_file():
            return parsed(parse_yaml(read_bytes(path), path), path)
        if (near := suggestion(name, experts)) and not suggestion(name, scenario.built_in()):
            raise BadInput(f"unknown scenario {name_or_path!r}.{near}")
    return find(name_or_path, version)


def parsed(document: object, source: object) -> AnyScenario:
    if is_expert(document):
        return validate(ExpertScenario, document, source)
    return validate(Scenario, document, source)


def _folder() -> Path:
    return shipped("scenarios") / "versions"
