"""Prints docs/catalogue.md, from the scenario files."""

from itertools import groupby

from kubedrill.formats.scenario import Scenario, catalogue
from kubedrill.operator.planning.decoys import kind_of

HEAD = """# The catalogue

{count} mechanisms, with {kinds} kinds of root. Each is one [scenario file](scenarios.md), from which
`make docs` writes this page. One that is marked latent can be in place before the window opens.
"""


def row(scenario: Scenario) -> str:
    link = f"[`{scenario.name}`](../scenarios/{scenario.name}.yaml)"
    return f"| {link} | {scenario.description} | {kind_of(scenario.fault)}{', latent' * scenario.latent} |\n"


def page() -> str:
    scenarios = sorted(catalogue(), key=lambda scenario: scenario.family)
    text = HEAD.format(count=len(scenarios), kinds=len({kind_of(scenario.fault) for scenario in scenarios}))
    for family, members in groupby(scenarios, lambda scenario: scenario.family):
        text += f"\n## {family.capitalize()}\n\n| Scenario | Mechanism | Root |\n|---|---|---|\n"
        text += "".join(map(row, members))
    return text


if __name__ == "__main__":
    print(page(), end="")
