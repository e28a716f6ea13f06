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


class EntryService(Strict):
    service: Label
    port: int | None = None


class JourneyStep(Strict):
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


type Journey = Annotated[list[JourneyStep], BeforeValidator(_listed), Field(min_length=1)]
type Paths = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True)]], BeforeValidator(_listed)
]


class DataCheck(Strict):
    """A script that prints the same for as long as the application's store has lost no data."""

    container: Label
    script: str


class Workload(Strict):
    calls: list[Label] = []


class Description[W: Workload](Strict):
    entry: EntryService
    journeys: Annotated[
        list[Journey], BeforeValidator(_listed), Field(min_length=1, max_length=_MOST_JOURNEYS)
    ]
    namespace: Label | None = None
    manifests: Paths = ["."]
    images: Paths = []
    rules: Paths = []
    data_check: DataCheck | None = None
    workloads: dict[Label, W] = {}

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, fields: Any) -> Any:
        """A field left empty is one left out, and `data_check` was released as `keepsake`."""
        if not isinstance(fields, dict):
            return fields
        given = {name: value for name, value in fields.items() if value is not None}
        if "keepsake" in given:
            if "data_check" in given:
                raise ValueError("keepsake is the older name of data_check, so give only one of them")
            given["data_check"] = given.pop("keepsake")
        return given

    def traffic(self, service: str, namespace: str, port: int | None) -> Json:
        """What the users are told."""
        journeys = [
            [step.model_dump(by_alias=True, exclude_defaults=True) for step in journey]
            for journey in self.journeys
        ]
        return {"url": f"http://{service}.{namespace}.svc.cluster.local.:{port}", "journeys": journeys}
