"""Prints docs/catalogue.md, from the scenario files."""

from itertools import groupby

from kubedrill.formats.expert import ExpertScenario, expert_catalogue
from kubedrill.formats.scenario import Scenario, catalogue
from kubedrill.planning.decoys import kind_of

HEAD = """# The catalogue

These are the {count} built-in [scenarios](scenarios.md). `make docs` writes this page from their files.

- **Root** is the type of object that the scenario breaks, of which there are {kinds}.
- **Latent** means that the fault may be older than the snapshot, so that no change to the root shows in it.
- A scenario for **any** application can also break [your own](own-application.md).
"""
EXPERT = """
## Expert scenarios

These are the scenarios of [the expert level](expert.md). They are not counted above.

| Scenario | Family | Mechanism | Root |
|---|---|---|---|
"""
COLUMNS = "| Scenario | Mechanism | Root | Application |\n|---|---|---|---|\n"


def row(scenario: Scenario) -> str:
    link = f"[`{scenario.name}`](../scenarios/{scenario.name}.yaml)"
    root, where = kind_of(scenario.fault) + ", latent" * scenario.latent, scenario.only_in or "any"
    return f"| {link} | {scenario.description} | {root} | {where} |\n"


def expert_row(scenario: ExpertScenario) -> str:
    link = f"[`{scenario.name}`](../scenarios/expert/{scenario.name}.yaml)"
    roots = " and ".join(kind_of(fault) + ", latent" * fault.latent for fault in scenario.faults)
    return f"| {link} | {scenario.family} | {scenario.description} | {roots or 'none'} |\n"


def page() -> str:
    scenarios = sorted(catalogue(), key=lambda scenario: scenario.family)
    text = HEAD.format(count=len(scenarios), kinds=len({kind_of(scenario.fault) for scenario in scenarios}))
    for family, members in groupby(scenarios, lambda scenario: scenario.family):
        text += f"\n## {family.capitalize()}\n\n{COLUMNS}"
        text += "".join(map(row, members))
    return text + EXPERT + "".join(map(expert_row, sorted(expert_catalogue(), key=lambda one: one.family)))


if __name__ == "__main__":
    print(page(), end="")
