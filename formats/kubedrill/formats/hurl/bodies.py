"""The body of a request, or the one that a response must have."""

import base64
import json
import re
from collections import deque
from pathlib import Path

from kubedrill.formats.documents import Json, read_bytes
from kubedrill.formats.hurl.templates import Variables, unsupported

BEGINNING = re.compile(r"""\{(?!\{)|[`"<]|\[(?![A-Za-z]+\]\s*(#|$))|(file|base64|hex),""")
_TYPES = {"": None, "json": "application/json", "xml": "application/xml"}
_MOST_BYTES = 64 << 10  # A plan holds it, and the traffic generator sends it every second.


def body(first: str, rest: deque[tuple[int, str]], variables: Variables, folder: Path) -> Json:
    """Takes from `rest` the lines that it runs over."""
    if first.startswith("```"):
        return _multiline(first[3:].strip(), rest, variables)
    if found := re.fullmatch(r"`((?:\\.|[^`\\])*)`\s*(#.*)?", first):
        return {"text": variables.template(found[1])}
    if found := re.fullmatch(r"(file|base64|hex),\s*([^;]*?)\s*;\s*(#.*)?", first):
        return {"base64": base64.b64encode(_bytes(found[1], found[2], folder)).decode()}
    if first[0] not in '{["':
        raise unsupported("a body of this form", "JSON, `text`, lines between ``` and ```, or file,NAME;")
    text = first
    while _depth(text) > 0 and rest:
        text += "\n" + rest.popleft()[1]
    text = re.sub(r'\s*#[^"\n]*\Z', "", text)
    template = variables.template(text, escapes=False)
    try:
        json.loads("1".join(template[::2]))
    except ValueError as error:
        raise ValueError(f"the body that begins here is not JSON: {error}") from error
    return {"text": template, "type": _TYPES["json"], "escaped": True}


def _multiline(language: str, rest: deque[tuple[int, str]], variables: Variables) -> Json:
    text = ""
    while rest and rest[0][1].strip() != "```":
        text += rest.popleft()[1] + "\n"
    if not rest:
        raise ValueError("no line of ``` ends this body")
    rest.popleft()
    if language not in _TYPES:
        raise unsupported(f"```{language}", "```, ```json or ```xml")
    return {"text": variables.template(text, escapes=False), "type": _TYPES[language]}


def _bytes(form: str, text: str, folder: Path) -> bytes:
    if form != "file":
        return bytes.fromhex(text) if form == "hex" else base64.b64decode(text, validate=True)
    if not (file := (folder / text).resolve()).is_relative_to(folder.resolve()):
        raise ValueError(f"{text} is outside the folder of the Hurl file")
    if len(content := read_bytes(file)) > _MOST_BYTES:
        raise ValueError(f"{text} is over {_MOST_BYTES >> 10} KiB")
    return content


def _depth(text: str) -> int:
    bare = re.sub(r'"(?:\\.|[^"\\])*"', "", text)
    return sum(map(bare.count, "{[")) - sum(map(bare.count, "}]"))
