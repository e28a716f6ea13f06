"""What a reader says of a file with a mistake in it."""

from typing import Annotated, Literal

import pytest
from pydantic import Field

from kubedrill.formats.documents import Strict, validate
from kubedrill.formats.errors import BadInput

type Colour = Literal["green", "yellow"]


class Leaf(Strict):
    colour: Colour = "green"


type Leaves = Annotated[list[Leaf], Field(min_length=1)]


class Tree(Strict):
    branches: dict[str, Leaves | str] = {}
    graft: "Tree | None" = None
    kind: Literal["oak"] = Field("oak", alias="species")


@pytest.mark.parametrize(
    ("document", "line"),
    [
        ({"brnches": {}}, "brnches: unknown field. Did you mean branches?"),
        ({"SPECIES": "oak"}, "SPECIES: unknown field. Did you mean species?"),
        ({"graft": {"graft": {"grafts": 1}}}, "graft.graft.grafts: unknown field. Did you mean graft?"),
        ({"branches": {"colour": [{"color": "green"}]}}, "0.color: unknown field. Did you mean colour?"),
        ({"branches": {"low": [{"colour": "Yelow"}]}}, "or 'yellow'. Did you mean yellow?"),
        ({"branches": {"low": [{"branches": 1}]}}, "0.branches: unknown field"),
        ({"species": 7}, "species: Input should be 'oak'"),
    ],
)
def test_a_near_miss_gets_a_suggestion_at_any_depth(document, line):
    with pytest.raises(BadInput) as refusal:
        validate(Tree, document, "tree.yaml")
    assert f"{line}\n" in f"{refusal.value}\n"
