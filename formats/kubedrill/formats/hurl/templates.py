"""Hurl's strings, with their escapes and `{{variables}}`."""

import re
from collections.abc import Mapping

from kubedrill.formats.documents import suggestion

type Template = list[str]  # Text, a variable's name, text, and so on. It begins and ends with text.

_PLACEHOLDER = re.compile(r"\{\{(?!\{)\s*(.*?)\s*\}\}")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|(.))")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


class Variables:
    """Those that are known at some line of a file. A journey learns the values of `captured` as it runs."""

    def __init__(self, given: Mapping[str, object]) -> None:
        self.given = dict(given)
        self.captured = {"newUuid", "newDate"}

    def __contains__(self, name: str) -> bool:
        return name in self.given or name in self.captured

    def template(self, text: str, *, escapes: bool = True) -> Template:
        parts = _PLACEHOLDER.split(text)
        for name in parts[1::2]:
            self.require(name)
        return [unescaped(part) if escapes and not index % 2 else part for index, part in enumerate(parts)]

    def require(self, name: str) -> None:
        if name not in self:
            raise ValueError(
                f"{{{{{name}}}}} is neither captured before this line nor among the journey's `variables`."
                + suggestion(name, [*self.given, *self.captured])
            )


def unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1]:
            return chr(int(found[1], 16))
        if found[2] not in _CONTROLS and found[2] not in '"\\/#:`':
            raise ValueError(f"{found[0]} is no escape. Write a backslash as \\\\")
        return _CONTROLS.get(found[2], found[2])

    return _ESCAPE.sub(character, text)


def unsupported(what: str, supported: object) -> ValueError:
    return ValueError(f"{what} is not supported. Use {supported}")
