"""`kubedrill scenarios`."""

import json
from typing import Annotated

import typer

from kubedrill.cli.terminal import out
from kubedrill.formats.text import plain


def scenarios(
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of objects.")] = False,
    schema: Annotated[
        bool, typer.Option("--schema", help="Print the JSON Schema of a scenario file.")
    ] = False,
) -> None:
    """List the built-in scenarios."""
    from kubedrill.formats.expert import ExpertScenario, expert_catalogue
    from kubedrill.formats.scenario import Scenario, catalogue

    listed: list[Scenario | ExpertScenario] = [*sorted(catalogue(), key=lambda one: one.family)]
    listed += sorted(expert_catalogue(), key=lambda one: one.family)
    if schema:
        dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
        print(json.dumps(dialect | Scenario.model_json_schema(), indent=2))
    elif as_json:
        fields = {"name", "family", "description", "difficulty"}
        print(
            json.dumps(
                [one.model_dump(include=fields) for one in (*catalogue(), *expert_catalogue())], indent=2
            )
        )
    else:
        for one in listed:
            level = "Expert: " if isinstance(one, ExpertScenario) else ""
            out.print(plain(f"{one.name:30}{one.family:17}{level}{one.description}"))
