"""Prints docs/catalogue.md, from the scenario files."""

from itertools import groupby

from kubedrill.formats.scenario import Scenario, catalogue
from kubedrill.planning.decoys import kind_of

HEAD = """# The catalogue

{count} mechanisms, with {kinds} kinds of root. Each is one [scenario file](scenarios.md), from which
`make docs` writes this page. One that is marked latent can be in place before the window opens.
Those for any application can also break [your own](own-application.md).
"""
COLUMNS = "| Scenario | Mechanism | Root | Application |\n|---|---|---|---|\n"


def row(scenario: Scenario) -> str:
    link = f"[`{scenario.name}`](../scenarios/{scenario.name}.yaml)"
    root, where = kind_of(scenario.fault) + ", latent" * scenario.latent, scenario.only_in or "any"
    return f"| {link} | {scenario.description} | {root} | {where} |\n"


def page() -> str:
    scenarios = sorted(catalogue(), key=lambda scenario: scenario.family)
    text = HEAD.format(count=len(scenarios), kinds=len({kind_of(scenario.fault) for scenario in scenarios}))
    for family, members in groupby(scenarios, lambda scenario: scenario.family):
        text += f"\n## {family.capitalize()}\n\n{COLUMNS}"
        text += "".join(map(row, members))
    return text


if __name__ == "__main__":
    print(page(), end="")
