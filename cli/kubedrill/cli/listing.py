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
    from kubedrill.formats.scenario import Scenario, catalogue

    if schema:
        dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
        print(json.dumps(dialect | Scenario.model_json_schema(), indent=2))
    elif as_json:
        print(
            json.dumps(
                [one.model_dump(include={"name", "family", "description"}) for one in catalogue()], indent=2
            )
        )
    else:
        for one in sorted(catalogue(), key=lambda one: one.family):
            out.print(plain(f"{one.name:30}{one.family:15}{one.description}"))
