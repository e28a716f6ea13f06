"""An agent's answer, in any of the three shapes that ITBench's agents use."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import BaseModel

from kubedrill.formats import limits
from kubedrill.formats.documents import parse_json, validate
from kubedrill.formats.errors import BadInput

ANSWER_FILE = "agent_output.json"

_FENCE = re.compile(r"^[ \t]*```[ \t]*(?:json)?|```[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
_OPENING = re.compile(r"^(?:\ufeff|```(?:json)?)?[ \t]*(?=\{)", re.MULTILINE)
_ANY_OPENING = re.compile(r'(?=\{\s*")')
# Each failed try costs a pass over the output.
_MOST_OPENINGS = 1000
_LONGEST_TAIL = 2 * limits.ANSWER_BYTES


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


def printed_answer(output: bytes, task: str = "") -> bytes | None:
    """The last answer in what an agent printed, among whatever else. It must begin a line.

    An example that the task itself holds is no answer, however the agent laid it out in echoing it.
    """
    examples = [document for document, _ in _answers(task, _ANY_OPENING)]
    for document, text in _answers(output[-_LONGEST_TAIL:].decode(errors="replace"), _OPENING):
        if document not in examples:
            return text.encode()
    return None


def _answers(text: str, openings: re.Pattern[str]) -> Iterator[tuple[object, str]]:
    """The last one first, each parsed and as it was spelled."""
    for opening in reversed(list(openings.finditer(text))[-_MOST_OPENINGS:]):
        with suppress(ValueError, RecursionError):
            document, end = json.JSONDecoder().raw_decode(text, opening.end())
            if document.keys() & Answer.model_fields.keys():
                yield document, text[opening.end() : end]


def _printable(name: str) -> str:
    """JSON can spell half a surrogate pair, which no file or terminal could then hold."""
    return name.encode(errors="replace").decode()
