"""An `app.yaml`: where an application's users enter, and what they do. See docs/own-application.md."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    field_validator,
    model_validator,
)

from kubedrill.formats.documents import Json, Strict, suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.hurl.files import steps_in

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
    service: Label | None = None
    port: int | None = None
    ingress: Label | None = None
    host: Label | None = None

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if bool(self.service) == bool(self.ingress) or (self.ingress and self.port):
            raise ValueError("give either service, with its port if it has several, or ingress")
        return self


class JourneyStep(Strict):
    model_config = ConfigDict(serialize_by_alias=True)

    request: str
    body: Any = Field(None, alias="json")
    form: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] | None = None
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

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        if self.form is not None and self.body is not None:
            raise ValueError("give json or form, not both")
        return self


class HurlJourney(Strict):
    hurl: Annotated[str, StringConstraints(strip_whitespace=True)]
    variables: dict[str, str | bool | int | float] = {}

    @model_validator(mode="before")
    @classmethod
    def _may_be_its_file(cls, fields: Any) -> Any:
        return {"hurl": fields} if isinstance(fields, str) else fields


class _ReadHurlJourney(HurlJourney):
    steps: list[Json]


def _form_of(journey: object) -> str:
    named = isinstance(journey, str) and journey.strip().lower().endswith(".hurl")
    is_file = (named and not _REQUEST.fullmatch(str(journey))) or (
        isinstance(journey, dict) and "hurl" in journey
    )
    return "file" if is_file or isinstance(journey, HurlJourney) else "steps"


type Journey = Annotated[list[JourneyStep], BeforeValidator(_listed), Field(min_length=1)]
type AnyJourney = Annotated[
    Annotated[Journey, Tag("steps")] | Annotated[HurlJourney, Tag("file")], Discriminator(_form_of)
]
type Paths = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True)]], BeforeValidator(_listed)
]


class Chart(Strict):
    """A Helm chart: a folder, an archive, an `oci://` address, or a name in a `repository`."""

    source: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    values: Paths = []
    release: Label | None = None
    repository: str | None = None
    version: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_its_source(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return {"source": fields} if isinstance(fields, str) else fields


class StoreScript(Strict):
    """A script for `sh`, to be run in the first ready container of that name."""

    container: Label
    script: str


class DataCheck(StoreScript):
    """It prints the same for as long as the application's store has lost no data."""


class Invariant(StoreScript):
    """It prints what breaks the invariant; or with `acknowledged`, each stored value of that capture."""

    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    acknowledged: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None


class BooksScript(StoreScript):
    """It prints a shop's `StoreReading`. `told` says in which reply each value of the ledger is."""

    stock: int  # What each product began with.
    tax: float = 0
    told: dict[str, list[str | int]]


class Workload(Strict):
    calls: list[Label] = []


class Description[W: Workload](Strict):
    entry: Entry
    journeys: Annotated[
        list[AnyJourney], BeforeValidator(_listed), Field(min_length=1, max_length=_MOST_JOURNEYS)
    ]
    namespace: Label | None = None
    chart: Chart | None = None
    manifests: Paths | None = None
    images: Paths = []
    rules: Paths = []
    data_check: DataCheck | None = None
    invariants: Annotated[list[Invariant], BeforeValidator(_listed)] = []
    start_seconds: float | None = Field(None, gt=0, le=180)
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

    def manifest_paths(self) -> list[str]:
        return self.manifests if self.manifests is not None else [] if self.chart else ["."]

    def paths(self) -> list[str]:
        """Those that its journeys ask for."""
        return [step["request"].partition(" ")[2] for journey in self.journeys for step in _steps(journey)]

    def with_hurl_files(self, folder: Path) -> Self:
        """With the files that its journeys name read, as `traffic` needs them."""
        journeys, problems = list(self.journeys), []
        for index, journey in enumerate(journeys):
            if isinstance(journey, HurlJourney):
                try:
                    steps = steps_in(folder / journey.hurl, journey.variables)
                    journeys[index] = _ReadHurlJourney(hurl=journey.hurl, steps=steps)
                except BadInput as error:
                    problems.append(str(error))
        if problems:
            raise BadInput("\n".join(problems))
        captured = {name for one in journeys for step in _steps(one) for name, *_ in step.get("captures", ())}
        for invariant in self.invariants:
            if (name := invariant.acknowledged) and name not in captured:
                raise BadInput(
                    f"the invariant {invariant.name!r} needs {name}, which no Hurl journey captures."
                    + suggestion(name, captured)
                )
        return self.model_copy(update={"journeys": journeys})

    def traffic(self, service: str, namespace: str, port: int | None, host: str | None = None) -> Json:
        """The traffic generator's settings. `host` is the Host header of a request that states none."""
        url = f"http://{service}.{namespace}.svc.cluster.local.:{port}"
        return {"url": url, "journeys": list(map(_steps, self.journeys))} | ({"host": host} if host else {})


def _steps(journey: AnyJourney) -> list[Json]:
    if isinstance(journey, list):
        return [step.model_dump(by_alias=True, exclude_defaults=True) for step in journey]
    assert isinstance(journey, _ReadHurlJourney), "with_hurl_files comes first"
    return journey.steps
