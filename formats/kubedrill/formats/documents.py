"""Reading YAML and JSON files into models, with errors that name the file and the field."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAliasType, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from kubedrill.formats import limits
from kubedrill.formats.errors import BadInput

type Json = dict[str, Any]

_MOST_PROBLEMS = 20


class Strict(BaseModel):
    """A format of ours, in which an unknown field is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            content = stream.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    limits.require_size(path, len(content), limits.FILE_BYTES)
    return content


def parse_json(content: bytes, source: object) -> Any:
    try:
        document = json.loads(content)
    except ValueError as error:
        raise BadInput(f"{source} is not JSON: {error}") from error
    except RecursionError as error:
        raise limits.too_deep(source, limits.JSON_DEPTH) from error
    limits.require_shallow(source, document)
    return document


class _Loader(limits.BoundedLoader):
    """Keeps `10:30` as text, as kubectl does, where PyYAML would read a number in base 60."""

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if node.tag.endswith((":int", ":float")) and ":" in node.value:
            return node.value
        return super().construct_object(node, deep)


class _UniqueKeysLoader(_Loader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, lines = super().compose_mapping_node(anchor), dict[str, int]()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and not key.tag.endswith(":merge"):
                line = key.start_mark.line + 1
                if key.value in lines:
                    raise BadInput(
                        f"{self._source}, line {line}: {key.value} is given twice, first on line "
                        f"{lines[key.value]}. Remove one of them."
                    )
                lines[key.value] = line
        return node


def parse_yaml(content: bytes | str, source: object, *, unique_keys: bool = True) -> Any:
    try:
        return (_UniqueKeysLoader if unique_keys else _Loader)(content, source).get_single_data()
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise limits.not_yaml(source, error) from error


def validate[M: BaseModel](model: type[M], document: Any, source: object) -> M:
    if not isinstance(document, dict):
        found = "nothing" if document is None else f"a {type(document).__name__}"
        raise BadInput(f"{source} should hold a mapping of fields, but holds {found}")
    try:
        return model.model_validate(document)
    except ValidationError as error:
        problems = [
            f"  {'.'.join(map(str, problem['loc'])) or 'top level'}: {_explained(model, problem)}"
            for problem in error.errors()[:_MOST_PROBLEMS]
        ]
        if error.error_count() > _MOST_PROBLEMS:
            problems.append(f"  and {error.error_count() - _MOST_PROBLEMS} more")
        listed = "\n".join(problems).replace("Value error, ", "")
        raise BadInput(f"{source} is not valid:\n{listed}") from error


def load[M: BaseModel](model: type[M], path: Path) -> M:
    parse = parse_json if path.suffix.lower() == ".json" else parse_yaml
    return validate(model, parse(read_bytes(path), path), path)


def suggestion(word: str, choices: Iterable[str]) -> str:
    near = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {near[0]}?" if near else ""


def _explained(model: type[BaseModel], problem: ErrorDetails) -> str:
    text, hint = problem["msg"], ""
    if problem["type"] == "extra_forbidden":
        *path, word = problem["loc"]
        text, hint = "unknown field", suggestion(str(word).lower(), _fields_at(model, path))
    elif problem["type"] == "literal_error" and isinstance(problem["input"], str):
        hint = suggestion(problem["input"].lower(), re.findall(r"'([^']*)'", problem["ctx"]["expected"]))
    return f"{text}.{hint}" if hint else text


def _fields_at(model: type[BaseModel], path: list[int | str]) -> list[str]:
    """A step that leads to no further model is an index, a mapping's key or the name of a union's member."""
    fields = list(model.model_fields.items())
    for step in path:
        inner = [
            m for name, field in fields if step == (field.alias or name) for m in _models(field.annotation)
        ]
        fields = [pair for one in inner for pair in one.model_fields.items()] or fields
    return [field.alias or name for name, field in fields]


def _models(annotation: object, *aliases: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    elif isinstance(annotation, TypeAliasType) and annotation not in aliases:  # An alias may hold itself.
        yield from _models(annotation.__value__, annotation, *aliases)
    for argument in get_args(annotation):
        yield from _models(argument, *aliases)
