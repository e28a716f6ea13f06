"""Draws the plans of a suite."""

from kubedrill.formats import catalogue
from kubedrill.formats.plan import Recipe
from kubedrill.formats.suite import Suite
from kubedrill.planning.draws import Draw, draw


def draw_suite(suite: Suite) -> list[Draw]:
    return [
        draw(
            catalogue.find_any(one.scenario, suite.catalogue),
            one.seed,
            Recipe(difficulty=one.difficulty, catalogue=suite.catalogue),
        )
        for one in suite.plans
    ]
