"""Reading YAML and JSON files into models, with errors that name the file and the field."""

import difflib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from kubedrill.formats.errors import BadInput

type Json = dict[str, Any]


class Strict(BaseModel):
    """A format of ours, in which an unknown field is a mistake."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error


def parse_json(content: bytes, source: object) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{source} is not JSON: {error}") from error


def parse_yaml(content: bytes | str, source: object) -> Any:
    try:
        return yaml.safe_load(content)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        detail = re.sub(r'in "<\w+ string>",', "at", str(error))
        raise BadInput(f"{source} is not YAML: {detail}") from error


def validate[M: BaseModel](model: type[M], document: Any, source: object) -> M:
    if not isinstance(document, dict):
        found = "nothing" if document is None else f"a {type(document).__name__}"
        raise BadInput(f"{source} should hold a mapping of fields, but holds {found}")
    try:
        return model.model_validate(document)
    except ValidationError as error:
        problems = [
            f"  {'.'.join(map(str, problem['loc'])) or 'top level'}: "
            + ("unknown field" if problem["type"] == "extra_forbidden" else problem["msg"])
            for problem in error.errors()
        ]
        listed = "\n".join(problems).replace("Value error, ", "")
        raise BadInput(f"{source} is not valid:\n{listed}") from error


def load[M: BaseModel](model: type[M], path: Path) -> M:
    parse = parse_json if path.suffix.lower() == ".json" else parse_yaml
    return validate(model, parse(read_bytes(path), path), path)


def suggestion(word: str, choices: Iterable[str]) -> str:
    near = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {near[0]}?" if near else ""
