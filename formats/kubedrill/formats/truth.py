"""`ground_truth.yaml`, in any of ITBench's schemas. Only what scoring and reports need is modelled."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from kubedrill.formats.documents import parse_yaml, read_bytes, validate
from kubedrill.formats.limits import FILTER_LENGTH

TRUTH_FILE = "ground_truth.yaml"


class _Loose(BaseModel):
    """ITBench's files are typed by people, and hold more than is read here."""

    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, fields: Any) -> Any:
        """A field left empty is one left out. One in capitals must not be passed over as unknown."""
        if not isinstance(fields, dict):
            return fields
        return {str(name).strip().lower(): value for name, value in fields.items() if value not in (None, "")}


class Group(_Loose):
    id: str
    kind: str
    namespace: str | None = None
    name: str | None = None
    filter: list[Annotated[str, Field(max_length=FILTER_LENGTH)]] = []
    root_cause: bool = False

    @field_validator("filter", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class FaultDescription(_Loose):
    category: str | None = None
    condition: str | None = None


class Alert(_Loose):
    group_id: str | None = None


class Propagation(_Loose):
    source: str | None = None
    target: str | None = None


class Truth(_Loose):
    groups: list[Group]
    aliases: list[list[str]] = []
    fault: list[FaultDescription] = []
    alerts: list[Alert] = []
    propagations: list[Propagation] = []
    schema_version: int = 1
    withheld: bool = Field(False, exclude_if=lambda withheld: not withheld)
    control: bool = Field(False, exclude_if=lambda control: not control)  # The right answer names nothing.

    @model_validator(mode="after")
    def _has_a_root(self) -> Self:
        if self.withheld and self.groups:
            raise ValueError("a truth that is withheld has no groups")
        has_root = any(group.root_cause for group in self.groups)
        if self.control and has_root:
            raise ValueError("a control has no group with root_cause: true")
        if not (self.withheld or self.control or has_root):
            raise ValueError("no group has root_cause: true")
        return self


# Of an incident that was packed without its truth. Nothing can be scored against it.
WITHHELD = Truth(groups=[], withheld=True)


class _Metadata(_Loose):
    name: str
    namespace: str | None = None


class _Reference(_Loose):
    kind: str
    metadata: _Metadata


class _Version2(_Loose):
    entities: list[_Reference]


def load_truth(path: Path) -> Truth:
    document = parse_yaml(read_bytes(path), path, unique_keys=False)  # Other projects write these too.
    if isinstance(document, dict):
        document = document.get("spec", document)
    if isinstance(document, dict):  # In a user's file, the word is as foreign as any other.
        document = {
            name: value for name, value in document.items() if str(name).strip().lower() != "withheld"
        }
    if isinstance(document, dict) and "entities" in document and "groups" not in document:
        groups = [
            {"id": f"entity-{number}", "kind": entity.kind, "root_cause": True, **dict(entity.metadata)}
            for number, entity in enumerate(validate(_Version2, document, path).entities, 1)
        ]
        document = {"groups": groups, "schema_version": 2}
    return validate(Truth, document, path)
