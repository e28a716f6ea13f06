"""An agent's answer, in any of the three shapes that ITBench's agents use."""

import json
import re
from contextlib import suppress

from pydantic import BaseModel

from kubedrill.formats import limits
from kubedrill.formats.documents import parse_json, validate
from kubedrill.formats.errors import BadInput

ANSWER_FILE = "agent_output.json"

_FENCE = re.compile(r"^[ \t]*```[ \t]*(?:json)?|```[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
_OPENING = re.compile(r"^(?:\ufeff|```(?:json)?)?[ \t]*(?=\{)", re.MULTILINE)
_MOST_OPENINGS = 1000  # Each failed try costs a pass over the output.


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
    limits.require_size(source, len(content), limits.ANSWER_BYTES)
    parts = _FENCE.split(content.decode(json.detect_encoding(content), errors="replace"))
    if len(parts) > 3:
        raise BadInput(f"{source} holds several code fences, so it is unclear which one is the answer")
    document = parse_json(parts[len(parts) // 2].strip().encode(), source)
    lists = [document.get(field) for field in Answer.model_fields] if isinstance(document, dict) else []
    if any(isinstance(one, list) and len(one) > limits.ANSWER_NAMES for one in lists):
        raise limits.past(source, f"it lists more than {limits.ANSWER_NAMES} names")
    answer = validate(Answer, document, source)
    judged = answer.entities and [entity for entity in answer.entities if entity.contributing_factor]
    for listed in (answer.contributing_factors, answer.root_cause_entities, judged):
        if listed is not None:
            return [_printable(item if isinstance(item, str) else item.name) for item in listed]
    raise BadInput(f'{source} has no list of causes: expected {{"contributing_factors": [{{"name": ...}}]}}')


def printed_answer(output: bytes) -> bytes | None:
    """The last answer in what an agent printed, among whatever else. It must begin a line."""
    text = output.decode(errors="replace")
    for opening in reversed(list(_OPENING.finditer(text))[-_MOST_OPENINGS:]):
        with suppress(ValueError, RecursionError):
            document, end = json.JSONDecoder().raw_decode(text, opening.end())
            if document.keys() & Answer.model_fields.keys():
                return text[opening.end() : end].encode()
    return None


def _printable(name: str) -> str:
    """JSON can spell half a surrogate pair, which no file or terminal could then hold."""
    return name.encode(errors="replace").decode()
