"""Searches a text for credentials, as it stands and under each layer of escapes."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from kubedrill.capture.credentials import commands, formats, names
from kubedrill.capture.credentials.named import named_values

# A text that has none of these, in any letter case, holds nothing that `credentials_in` could find.
CUES = sorted({*names.CUES, *commands.CUES, *formats.CUES, "\\u", "%40"})
NAMED, IN_COMMANDS = "named credentials", "passwords in commands"

_FINDER = AhoCorasick(CUES)
_ESCAPE = re.compile(r"""\\(?:u00|x)([0-7][\da-fA-F])|%([2-7][\dA-F])|\\([\\/"'nrt])|&(?:quot|amp|#3[49]);""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_MOST_LAYERS = 4


class Find(NamedTuple):
    start: int
    end: int
    kind: str


def credentials_in(text: str, layers: int = _MOST_LAYERS) -> Iterator[Find]:
    if not (cues := set(_FINDER.find_matches_as_strings(text.casefold(), overlapping=True))):
        return
    yield from (Find(*span, kind) for span, kind in formats.known_formats(text, cues))
    yield from (Find(*span, IN_COMMANDS) for span in commands.passwords_in_commands(text, cues))
    if not cues.isdisjoint(names.CUES):
        yield from (Find(*span, NAMED) for span in named_values(text))
    if layers and (escapes := list(_ESCAPE.finditer(text))):
        # Where each escape is once it is one character, and how much shorter the text is by then.
        places, lost = [], [0]
        for escape in escapes:
            places.append(escape.start() - lost[-1])
            lost.append(lost[-1] + len(escape[0]) - 1)
        for start, end, kind in credentials_in(_ESCAPE.sub(_unescaped, text), layers - 1):
            yield Find(start + lost[bisect_left(places, start)], end + lost[bisect_left(places, end)], kind)


def _unescaped(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16))
    return _CONTROLS.get(escape[3], escape[3]) if escape[3] else html.unescape(escape[0])
