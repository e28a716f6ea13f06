"""A scenario, a seed and a catalogue version give the same plan in every release."""

import hashlib
import shutil

import pytest

from kubedrill.formats import catalogue, paths, scenario
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Recipe
from kubedrill.planning.draws import draw
from tests.support import CHECKOUT, read_json

# For each scenario and difficulty, the start of the SHA-256 of seed 1's plan, as commit b4c712b drew it.
RELEASED = read_json(CHECKOUT / "tests/data/released/v1-plans.json")


def digest(name, difficulty, version="v1"):
    plan = draw(catalogue.find(name, version), 1, Recipe(difficulty=difficulty, catalogue=version)).plan
    return hashlib.sha256(plan.model_dump_json().encode()).hexdigest()[:16]


@pytest.fixture
def scenarios(tmp_path, monkeypatch):
    """A copy of the shipped folder, which takes its place."""
    folder = shutil.copytree(paths.shipped("scenarios"), tmp_path / "scenarios")
    for module in (catalogue, scenario):
        monkeypatch.setattr(module, "shipped", lambda _name: folder)
    caches = [
        one
        for module in (catalogue, scenario)
        for one in vars(module).values()
        if hasattr(one, "cache_clear")
    ]
    for cached in caches:
        cached.cache_clear()
    yield folder
    for cached in caches:
        cached.cache_clear()


def add_scenario(folder):
    """It sorts first, and is of a kind that decoys and further roots are drawn from."""
    text = (folder / "scaled-to-zero.yaml").read_text().replace("name: scaled-to-zero", "name: a-newcomer")
    (folder / "a-newcomer.yaml").write_text(text)


def test_adding_a_scenario_leaves_every_other_plan_as_it_was_released(scenarios):
    add_scenario(scenarios)
    assert set(scenario.built_in()) >= {"a-newcomer", *RELEASED}
    assert [one.name for one in catalogue.scenarios_of("v1")] == list(RELEASED)
    assert {
        name: {level: digest(name, level) for level in levels} for name, levels in RELEASED.items()
    } == RELEASED
    assert draw(scenario.find("a-newcomer"), 1, Recipe(difficulty="hard")).plan.decoys


def test_a_new_version_takes_the_scenario_in_and_becomes_the_default(scenarios):
    add_scenario(scenarios)
    listing = (scenarios / "versions/v1.yaml").read_text().replace("scenarios:", "scenarios:\n  - a-newcomer")
    (scenarios / "versions/v10.yaml").write_text(listing)
    assert catalogue.resolve(None) == "v10"

    def decoys(name, version):
        return draw(scenario.find(name), 1, Recipe(difficulty="hard", catalogue=version)).plan.decoys

    assert any(decoys(name, "v10") != decoys(name, "v1") for name in RELEASED)


def test_a_version_keeps_its_copy_of_a_scenario_that_was_edited(scenarios):
    file, released = scenarios / "scaled-to-zero.yaml", RELEASED["scaled-to-zero"]["normal"]
    (scenarios / "versions/v1").mkdir(exist_ok=True)
    shutil.copy(file, scenarios / "versions/v1")
    file.write_text(file.read_text().replace("summary: ", "summary: Lately ", 1))
    assert scenario.find("scaled-to-zero").summary.startswith("Lately")
    assert digest("scaled-to-zero", "normal") == released


def test_an_unknown_version_is_refused_by_name(invoke):
    assert catalogue.resolve(" V1 ") == "v1"
    with pytest.raises(BadInput, match=r"unknown catalogue version 'v0'\. This release has v1"):
        catalogue.resolve("v0")
    assert "catalogue version 'new'" in invoke("export", "broken-rollout", "--catalogue", "new", expect=2).err
