"""Finds a phrase in a large text as a reader would: in any letter case, and not as a part of other words."""

import re
from typing import NamedTuple

_CONTEXT = 40
_ESCAPE = re.compile(rb"(?:\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9a-fA-F]{2}|\[[\d;]*m)$")
# Keys, certificates and tokens are random letters, which now and then spell a word.
_ENCODED = re.compile(rb"[A-Za-z0-9+/]{32,}")
_MIXED = re.compile(rb"[a-z][A-Z]|[A-Z][a-z][A-Z0-9]|[A-Za-z]\d[A-Za-z]")


class Phrase(NamedTuple):
    """`before`, `not_before` and `after` are regular expressions for the text beside it, in lower case."""

    text: str
    stem: bool = False  # It may go on, as `inject` does in `injector`.
    anywhere: bool = False  # Also within a word.
    before: str = ""
    not_before: str = ""
    after: str = ""


class Text:
    def __init__(self, content: bytes) -> None:
        self._content, self._lower = content, content.lower()

    def holds(self, phrase: Phrase) -> bool:
        """A search for the bare bytes is many times faster than one for a regular expression."""
        needle, start = phrase.text.encode().lower(), -1
        while (start := self._lower.find(needle, start + 1)) >= 0:
            if self._fits(phrase, start, start + len(needle)):
                return True
        return False

    def _fits(self, phrase: Phrase, start: int, end: int) -> bool:
        left = max(0, start - _CONTEXT)
        before, after = self._lower[left:start], self._lower[end : end + _CONTEXT]
        if not (re.search(phrase.before.encode(), before) and re.match(phrase.after.encode(), after)):
            return False
        if phrase.not_before and re.search(phrase.not_before.encode(), before):
            return False
        if phrase.anywhere:
            return True
        begins = self._is_boundary(start) or bool(_ESCAPE.search(before))
        return begins and (phrase.stem or self._is_boundary(end)) and not self._is_random(start, end)

    def _is_boundary(self, at: int) -> bool:
        """Also between the words of `faultInjector`."""
        last, first = self._content[at - 1 : at], self._content[at : at + 1]
        return not (last.isalnum() and first.isalnum()) or (last.islower() and first.isupper())

    def _is_random(self, start: int, end: int) -> bool:
        left = max(0, start - _CONTEXT)
        return any(
            run.start() <= start < run.end()
            and not run[0].isalpha()
            and len(_MIXED.findall(run[0])) * 8 > len(run[0])
            for run in _ENCODED.finditer(self._content, left, end + _CONTEXT)
        )
