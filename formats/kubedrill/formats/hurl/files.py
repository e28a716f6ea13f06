"""A Hurl file's entries: each a request, and what its response must be."""

import json
import re
from collections import deque
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path

from kubedrill.formats.documents import Json, read_bytes
from kubedrill.formats.errors import BadInput
from kubedrill.formats.hurl import bodies, checks
from kubedrill.formats.hurl.templates import Variables, unsupported

_REQUEST = re.compile(r"(?!regex\s)([A-Za-z]+)\s+((?:https?://|/|\{\{).*)", re.IGNORECASE)
_RESPONSE = re.compile(r"HTTP(?:/[\d.]+|/\*)?\s+(\d{3}|\*)", re.IGNORECASE)
_ORIGIN = re.compile(r"https?://[^/?]*|\{\{\s*([\w-]+)\s*\}\}[^/?]*", re.IGNORECASE)
_PAIR = re.compile(r"((?:\\.|[^\s:\\])+)\s*:\s*(.*)")
_REQUEST_SECTIONS = {
    "Query": "query",
    "QueryStringParams": "query",
    "Form": "form",
    "FormParams": "form",
    "Cookies": "cookies",
    "BasicAuth": "user",
    "Options": "options",
}
_RESPONSE_SECTIONS = {"Captures": "captures", "Asserts": "asserts"}


def steps_in(file: Path, variables: Mapping[str, object]) -> list[Json]:
    try:
        text = read_bytes(file).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{file} is not UTF-8 text") from error
    return _Reader(file, text, variables).read()


class _Reader:
    def __init__(self, file: Path, text: str, variables: Mapping[str, object]) -> None:
        self._file, self._variables = file, Variables(variables)
        self._lines = deque(enumerate(re.split(r"\r?\n", text), start=1))
        self._steps: list[Json] = []
        self._origin = self._section = self._at = ""
        self._in_response = False

    def read(self) -> list[Json]:
        problems = []
        while self._lines:
            number, line = self._lines.popleft()
            self._at = f"{self._file.name}:{number}"
            try:
                self._take(line.strip())
            except (ValueError, BadInput) as error:
                problems.append(f"{self._file}:{number}: {error}")
        if problems or not self._steps:
            raise BadInput("\n".join(problems) or f"{self._file} holds no request")
        self._steps[0]["given"] = self._variables.given
        return self._steps

    def _take(self, line: str) -> None:
        if not (bare := re.sub(r"(?<!\\)#.*", "", line).strip()):
            return
        if found := _REQUEST.fullmatch(bare):
            self._request(found[1].upper(), found[2])
        elif not self._steps:
            raise ValueError("a request should come first, such as GET http://localhost/notes")
        elif found := _RESPONSE.fullmatch(bare):
            self._section, self._in_response = "headers", True
            if found[1] != "*":
                self._steps[-1]["status"] = int(found[1])
        elif found := re.fullmatch(r"\[([A-Za-z]+)\]", bare):
            self._begin(found[1])
        elif bodies.BEGINNING.match(line):
            self._body(bodies.body(line, self._lines, self._variables, self._file.parent))
        elif self._section == "asserts":
            self._assert(checks.assertion(line, self._variables))
        elif self._section == "captures":
            name, query = _pair(line)
            try:
                self._add("captures", [name, checks.capture(query, self._variables), self._at])
            finally:  # So that one mistake is not reported again at each use.
                self._variables.captured.add(name)
        elif self._section:
            self._setting(*_pair(bare))

    def _request(self, method: str, url: str) -> None:
        step: Json = {"method": method}
        self._steps.append(step)
        self._section, self._in_response = "headers", False
        self._variables.captured.update(self._options_ahead())
        origin, found = "", _ORIGIN.match(url)
        if found and found[1] in self._variables.given:
            url = f"{self._variables.given[found[1]]}{url[url.index('}}') + 2 :]}"
            found = _ORIGIN.match(url)
        if found and found[1] not in self._variables.captured:
            origin, url = found[0].replace(" ", "").lower(), "/" + url[found.end() :].removeprefix("/")
        step |= {"request": f"{method} {url.partition('?')[0]}", "target": self._variables.template(url)}
        if "@" in origin:
            raise unsupported("a user in the URL", "[BasicAuth]")
        self._origin = self._origin or origin
        if origin not in ("", self._origin):
            raise ValueError(f"{origin} is a second host after {self._origin}: all requests go to the entry")

    def _options_ahead(self) -> list[str]:
        """The variables that this entry's `[Options]` set, which count from its first line."""
        entry = takewhile(lambda line: not _REQUEST.match(line), (line.strip() for _, line in self._lines))
        return [found[1] for line in entry if (found := re.match(r"variable\s*:\s*([\w-]+)\s*=", line))]

    def _begin(self, name: str) -> None:
        allowed = _RESPONSE_SECTIONS if self._in_response else _REQUEST_SECTIONS
        self._section = allowed.get(name, "")
        if name in _RESPONSE_SECTIONS and not self._section:
            raise ValueError(f"[{name}] should follow a line such as HTTP 200")
        if not self._section:
            raise unsupported(f"the section [{name}]", ", ".join(f"[{one}]" for one in allowed))

    def _body(self, body: Json) -> None:
        if not self._in_response:
            if "form" in self._steps[-1] or "body" in self._steps[-1]:
                raise ValueError("this request already has a form or a body")
            self._steps[-1]["body"] = body
        elif "text" in body:
            self._assert({"query": [{"name": "body"}], "predicate": "==", "text": body["text"]})
        else:
            raise unsupported("a response body of bytes", "text, or [Asserts]")

    def _setting(self, name: str, value: str) -> None:
        if self._section == "options":
            self._option(name, value)
        elif self._in_response:
            query = [{"name": "header", "argument": name}]
            self._assert({"query": query, "predicate": "has", "text": self._variables.template(value)})
        else:
            self._add(self._section, [self._variables.template(name), self._variables.template(value)])

    def _option(self, name: str, value: str) -> None:
        if name == "location" and value in ("true", "false"):
            self._steps[-1]["follow"] = value == "true"
        elif name == "variable" and (found := re.fullmatch(r'([\w-]+)\s*=\s*("?)(.*)\2', value)):
            typed = not found[2] and re.fullmatch(r"true|false|null|-?(0|[1-9]\d*)(\.\d+)?", found[3])
            stated = (
                {"value": json.loads(found[3])} if typed else {"text": self._variables.template(found[3])}
            )
            self._add("variables", [found[1], stated])
        else:
            raise unsupported(f"the option {name}: {value}", "location: true, or variable: NAME=VALUE")

    def _assert(self, check: Json) -> None:
        self._add("asserts", check | {"at": self._at})

    def _add(self, field: str, item: object) -> None:
        self._steps[-1].setdefault(field, []).append(item)


def _pair(line: str) -> tuple[str, str]:
    if not (found := _PAIR.fullmatch(line)):
        raise ValueError(f"{line!r} is neither a request nor NAME: VALUE")
    return found[1], found[2]
