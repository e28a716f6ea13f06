"""An agent's answer, in any of the three shapes that ITBench's agents use."""

from pydantic import BaseModel

from kubedrill.formats.documents import parse_json, validate
from kubedrill.formats.errors import BadInput

ANSWER_FILE = "agent_output.json"


class Named(BaseModel):
    name: str


class Judged(Named):
    contributing_factor: bool


class Answer(BaseModel):
    contributing_factors: list[Named | str] | None = None
    entities: list[Judged] | None = None
    root_cause_entities: list[Named | str] | None = None


def parse_answer(content: bytes, source: object = ANSWER_FILE) -> list[str]:
    """The names that an answer submits."""
    answer = validate(Answer, parse_json(content, source), source)
    judged = answer.entities and [entity for entity in answer.entities if entity.contributing_factor]
    for listed in (answer.contributing_factors, answer.root_cause_entities, judged):
        if listed is not None:
            return [_printable(item if isinstance(item, str) else item.name) for item in listed]
    raise BadInput(f'{source} has no list of causes: expected {{"contributing_factors": [{{"name": ...}}]}}')


def _printable(name: str) -> str:
    """JSON can spell half a surrogate pair, which no file or terminal could then hold."""
    return name.encode(errors="replace").decode()
