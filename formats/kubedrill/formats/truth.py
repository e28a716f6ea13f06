"""`ground_truth.yaml`, in ITBench's v1 schema. Only what scoring needs is modelled; the rest is kept."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from kubedrill.formats.documents import load
from kubedrill.formats.entity import CLUSTER, Entity, canonical_kind


class Group(BaseModel):
    id: str
    kind: str
    name: str
    namespace: str | None = None
    root_cause: bool = False

    @model_validator(mode="before")
    @classmethod
    def _is_named_exactly(cls, group: object) -> object:
        if isinstance(group, dict) and group.get("filter"):
            raise ValueError("kubedrill scores against exact names, and this group has a filter")
        return group

    @property
    def entity(self) -> Entity:
        namespace = self.namespace or CLUSTER
        return Entity(namespace.strip().lower(), canonical_kind(self.kind), self.name.strip().lower())


class Truth(BaseModel):
    model_config = ConfigDict(extra="allow")

    groups: list[Group]
    aliases: list[list[str]] = []

    @model_validator(mode="after")
    def _has_a_root(self) -> Self:
        if not self.roots:
            raise ValueError("no group has root_cause: true")
        return self

    @property
    def roots(self) -> list[Entity]:
        return [group.entity for group in self.groups if group.root_cause]


def load_truth(path: Path) -> Truth:
    return load(Truth, path)
