"""Takes the values of an application's Secrets out of a plan that is stored, and puts them back for a replay.

Each becomes a placeholder such as `<secret 2 base64>`, whose number is a place in the plan's `app.withheld`.
That says which key of which Secret to read. A value that a fault made by editing another is stored as
pieces of the other and the text between them.
"""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Plan, SecretPiece

type Secrets = dict[str, dict[str, str]]  # The `data` of each, by its name.
type _Pieces = list[str | SecretPiece]

_SHORTEST_SOUGHT = 6  # As in a snapshot: a port or "admin" would blot out unrelated text.
_SHORTEST_PIECE = 4
_PLACEHOLDER = re.compile(r"<secret (\d+)(?: (\w+))?>")
_SPELLINGS: dict[str, Callable[[str], str]] = {
    "": str,
    "trimmed": str.strip,
    "url": lambda value: quote(value.strip(), safe="", errors="surrogateescape"),
    "json": lambda value: json.dumps(value.strip())[1:-1],
    "base64": lambda value: base64.b64encode(value.encode(errors="surrogateescape")).decode(),
}
# Fields of our models that hold our own words or a name, whatever a password happens to be.
_FIXED = {
    "action",
    "calls",
    "container",
    "images",
    "name",
    "needs",
    "recipe",
    "release",
    "schedule",
    "source",
}


def secrets_among(objects: Iterable[Json]) -> Secrets:
    return {item["metadata"]["name"]: item.get("data", {}) for item in objects if item["kind"] == "Secret"}


class Withholder:
    """`plan` is what may be stored. It is the plan that was given if that is the shop's, or has no Secret."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._placeholders, self._pattern = plan, dict[str, str](), re.compile("(?!)")
        if not plan.app:
            return
        originals = _values(_as_deployed(plan) if plan.app.secrets is None else plan.app.secrets)
        withheld: dict[str, _Pieces] = {}
        for (name, key), value in originals.items():
            withheld.setdefault(value, [SecretPiece(secret=name, key=key)])
        for secret in _secrets_in(plan):
            for (name, key), value in _values(secrets_among([secret])).items():
                if value not in withheld and (pieces := _as_edit(value, name, key, originals)):
                    withheld[value] = pieces
        self._learn(withheld, plan)
        bare = self.hidden(plan.model_copy(update={"app": plan.app.model_copy(update={"secrets": {}})}))
        assert bare.app
        listed = plan.app.withheld or self.hidden(list(withheld.values()))
        self.plan = bare.model_copy(update={"app": bare.app.model_copy(update={"withheld": listed})})

    def hidden[T](self, value: T) -> T:
        """A model or a JSON value, with placeholders wherever it repeats one of the Secrets' values."""
        return _mapped(value, self._text) if self._placeholders else value

    def _learn(self, values: Iterable[str], plan: Plan) -> None:
        # To hide a password such as "postgres" within names would both garble them and give it away.
        names, sought = " ".join(change.entity.name for change in plan.baseline), []
        for number, value in enumerate(values):
            is_telling = len(value.strip()) >= _SHORTEST_SOUGHT and value.strip() not in names
            for spelling in _SPELLINGS if is_telling else ["base64"]:
                text = _SPELLINGS[spelling](value)
                self._placeholders.setdefault(text, f"<secret {f'{number} {spelling}'.strip()}>")
                sought += [text] if is_telling else []
        if sought:
            self._pattern = re.compile("|".join(map(re.escape, sorted(set(sought), key=len, reverse=True))))

    def _text(self, text: str) -> str:
        if _PLACEHOLDER.fullmatch(text):
            return text
        whole = self._placeholders.get(text)
        return whole or self._pattern.sub(lambda found: self._placeholders[found[0]], text)


def restored(plan: Plan, secrets: Secrets) -> Plan:
    """The stored plan of an application, with the values that its Secrets have now."""
    if not plan.app or not plan.app.withheld:
        return plan
    whole: Plan = restorer(plan, secrets)(plan)
    assert whole.app
    return whole.model_copy(update={"app": whole.app.model_copy(update={"secrets": secrets, "withheld": []})})


def restorer(plan: Plan, secrets: Secrets) -> Callable[[Any], Any]:
    """What puts the values back in a part of the stored plan, be that a model or a JSON value."""
    originals, withheld = _values(secrets), plan.app.withheld if plan.app else []
    needed = [piece for pieces in withheld for piece in pieces if isinstance(piece, SecretPiece)]
    if problems := dict.fromkeys(filter(None, (_problem(piece, originals) for piece in needed))):
        raise BadInput("\n  ".join(["--app does not hold the Secrets that it was played with:", *problems]))

    def filled(text: str, depth: int = 0) -> str:
        def value(found: re.Match[str]) -> str:
            if int(found[1]) >= len(withheld) or (found[2] or "") not in _SPELLINGS or depth > 1:
                raise BadInput(f"its plan holds {found[0]}, which stands for nothing")
            parts = (
                filled(piece, depth + 1)
                if isinstance(piece, str)
                else originals[piece.secret, piece.key][piece.start : piece.end]
                for piece in withheld[int(found[1])]
            )
            return _SPELLINGS[found[2] or ""]("".join(parts))

        return _PLACEHOLDER.sub(value, text)

    return lambda part: _mapped(part, filled) if withheld else part


def identity(plan: Plan) -> str:
    """What an id is a hash of. It does not depend on a password, and so cannot confirm a guess at one."""
    return (Withholder(plan).plan if plan.app and plan.app.secrets else plan).model_dump_json()


def _problem(piece: SecretPiece, originals: dict[tuple[str, str], str]) -> str | None:
    if (value := originals.get((piece.secret, piece.key))) is None:
        return f"Secret {piece.secret} has no value for {piece.key}"
    if piece.length not in (None, len(value)):
        return f"the plan edits {piece.key} of Secret {piece.secret}, whose length has changed since"
    return None


def _values(secrets: Secrets) -> dict[tuple[str, str], str]:
    values = {}
    for name, data in secrets.items():
        for key, encoded in data.items():
            with suppress(ValueError):
                values[name, key] = base64.b64decode(encoded).decode(errors="surrogateescape")
    return {place: value for place, value in values.items() if value}


def _as_deployed(plan: Plan) -> Secrets:
    """Older plans do not say which Secrets are the team's. Its own come before their `-v2` copies."""
    deployed = secrets_among(change.after for change in plan.baseline if change.after)
    return dict(sorted(deployed.items(), key=lambda pair: len(pair[0])))


def _secrets_in(plan: Plan) -> Iterator[Json]:
    return (one for one in plan.versions() if one["kind"] == "Secret")


def _as_edit(value: str, name: str, key: str, originals: dict[tuple[str, str], str]) -> _Pieces | None:
    """None if it owes nothing to the team's values, as a password that a fault draws."""
    related = [
        (place, old)
        for place, old in originals.items()
        if name == place[0] or key == place[1] or old in value
    ]
    edits = [_pieces(value, old, *place) for place, old in related]
    best = min(edits, key=lambda pieces: sum(len(one) for one in pieces if isinstance(one, str)), default=[])
    return best if any(isinstance(one, SecretPiece) for one in best) else None


def _pieces(new: str, old: str, name: str, key: str) -> _Pieces:
    # The common ends come off first, since difflib is slow on a long file.
    head = _in_common(old, new)
    tail = _in_common(old[head:][::-1], new[head:][::-1])
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail], autojunk=False)
    inner = [(head + one.a, head + one.b, one.size) for one in middle.get_matching_blocks()]
    pieces, done = list[str | SecretPiece](), 0
    for start, at, size in [(0, 0, head), *inner, (len(old) - tail, len(new) - tail, tail)]:
        if size >= min(_SHORTEST_PIECE, len(old)):
            piece = SecretPiece(secret=name, key=key, start=start, end=start + size, length=len(old))
            pieces, done = [*pieces, new[done:at], piece], at + size
    return [one for one in (*pieces, new[done:]) if one != ""]


def _in_common(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    match value:
        case str():
            return change(value)
        case SecretPiece():
            return value
        case BaseModel():
            fields = {name: _mapped(inner, change) for name, inner in value if name not in _FIXED}
            return value.model_copy(update=fields)
        case dict():
            fixed = ("apiVersion", "kind") if "apiVersion" in value else ()
            return {key: inner if key in fixed else _mapped(inner, change) for key, inner in value.items()}
        case list():
            return [_mapped(inner, change) for inner in value]
    return value
