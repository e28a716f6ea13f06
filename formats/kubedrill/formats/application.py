"""An `app.yaml`: where an application's users enter, and what they do. See docs/own-application.md."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from kubedrill.formats.documents import Json, Strict

FILE = "app.yaml"

type Label = Annotated[
    str,
    BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name),
    StringConstraints(pattern=r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"),
]
_REQUEST = re.compile(r"\s*(?:(GET|HEAD|POST|PUT|PATCH|DELETE)\s+)?(/(?!/)\S*)\s*", re.IGNORECASE)
_MOST_JOURNEYS = 20


def _listed(value: object) -> object:
    return [one for one in value if one is not None] if isinstance(value, list) else [value]


class Entry(Strict):
    service: Label
    port: int | None = None


class Step(Strict):
    request: str
    body: Any = Field(None, alias="json")
    headers: dict[str, str] = {}

    @model_validator(mode="before")
    @classmethod
    def _may_be_its_request(cls, fields: Any) -> Any:
        return {"request": fields} if isinstance(fields, str) else fields

    @field_validator("request")
    @classmethod
    def _spelled_out(cls, request: str) -> str:
        if not (found := _REQUEST.fullmatch(request)):
            raise ValueError(f"{request!r} is not a method and a path, such as GET /notes")
        return f"{(found[1] or 'GET').upper()} {found[2]}"


type Journey = Annotated[list[Step], BeforeValidator(_listed), Field(min_length=1)]
type Paths = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True)]], BeforeValidator(_listed)
]


class Keepsake(Strict):
    """Prints the same for as long as the store has lost nothing."""

    container: Label
    script: str


class Workload(Strict):
    calls: list[Label] = []


class Description[W: Workload](Strict):
    entry: Entry
    journeys: Annotated[
        list[Journey], BeforeValidator(_listed), Field(min_length=1, max_length=_MOST_JOURNEYS)
    ]
    namespace: Label | None = None
    manifests: Paths = ["."]
    images: Paths = []
    rules: Paths = []
    keepsake: Keepsake | None = None
    workloads: dict[Label, W] = {}

    @model_validator(mode="before")
    @classmethod
    def _empty_is_left_out(cls, fields: Any) -> Any:
        return {k: v for k, v in fields.items() if v is not None} if isinstance(fields, dict) else fields

    def traffic(self, service: str, namespace: str, port: int | None) -> Json:
        """What the users are told."""
        journeys = [
            [step.model_dump(by_alias=True, exclude_defaults=True) for step in journey]
            for journey in self.journeys
        ]
        return {"url": f"http://{service}.{namespace}.svc.cluster.local.:{port}", "journeys": journeys}
