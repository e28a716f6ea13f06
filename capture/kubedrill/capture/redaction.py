"""Replaces the credentials in any source's material with placeholders, before a byte of it is written."""

import base64
import json
import re
import secrets
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, batched, chain, filterfalse
from operator import itemgetter
from typing import Any

from ahocorasick_rs import AhoCorasick, MatchKind

from kubedrill.capture.credentials.commands import passwords_by_argument
from kubedrill.capture.credentials.formats import tokens_in
from kubedrill.capture.credentials.named import entries
from kubedrill.capture.credentials.names import Suspicion, suspicion_of
from kubedrill.capture.credentials.text import CUES, IN_COMMANDS, NAMED, Find, credentials_in
from kubedrill.capture.credentials.values import is_credential
from kubedrill.capture.objects import placeholder
from kubedrill.capture.repeats import Repeats
from kubedrill.capture.writer import Material
from kubedrill.formats.cluster_record import ClusterRecord
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import Row

_NOT_TEXT = {"Timestamp", "TimestampTime", "Events.Timestamp", "SpanKind", "StatusCode"}
# The writer and every reader go by these, whatever a password or a pattern happens to be.
_FIXED_NAMES = {"metadata", "kind", "name", "namespace", "status", "labels", "state", "__name__", "service"}
# Within JSON, an escape can spell anything.
_CUES = [*CUES, "binarydata", "\\/", "\\\\"]
_KEY_MARK = re.compile(r"-----(BEGIN|END) [A-Z ]*PRIVATE KEY")
_OPTION = re.compile(r"-[\w.-]+")
_LOG_CELLS = itemgetter("Body", "TraceId", "SpanId", "SeverityText", "LogAttributes", "ResourceAttributes")
_JSON_STARTS = ("{", '["', "[{")
_ROWS_AT_ONCE, _LONGEST_CACHED = 500, 200


class Redactor:
    """A credential that `objects` reveal is then hidden wherever else it shows, with or without a name."""

    def __init__(self, objects: Sequence[Json], patterns: Sequence[re.Pattern[str]]) -> None:
        self.hidden = Counter[str]()
        self._key, self._patterns = secrets.token_bytes(32), patterns
        self._repeats, self._cues = Repeats(set(), []), AhoCorasick(_CUES)
        self._tokens: AhoCorasick | None = None  # Those in the value, the text or the rows at hand.
        # Names of pods and of fields come up on every line of a log.
        self._finds = lru_cache(maxsize=4096)(self._search)
        self._met: set[str] | None = set()
        for item in objects:
            if item["kind"] != "Event":
                # What controllers report is prose, in which the word after "secret:" is seldom one.
                self.value(item | {"status": None})
        self._repeats, self._met = Repeats(self._met, objects), None
        self.too_common = self._repeats.too_common
        self._cues = AhoCorasick([*_CUES, *(form.casefold() for form in self._repeats.spellings)])
        self._finds.cache_clear()
        self.hidden.clear()

    def material(self, material: Material) -> Material:
        return replace(
            material,
            logs=self._logs(material.logs),
            output=self._logs(material.output),
            record=material.record and self._record(material.record),
            objects=[one._replace(item=self.value(one.item)) for one in material.objects],
            events=[one._replace(item=self.value(one.item)) for one in material.events],
            spans=list(self._spans(material.spans)),
            series=[one | {"metric": self.value(one["metric"])} for one in material.series],
            alerts=[(at, self.value(alerts)) for at, alerts in material.alerts],
            attachments={
                self.text(name): self.text(content.decode()).encode()
                for name, content in material.attachments.items()
            },
        )

    def value(self, value: Any) -> Any:
        """Anything that JSON can hold."""
        self._scan(str(value))
        return self._value(value)

    def text(self, text: str) -> str:
        self._scan(text)
        return self._text(text)

    def _scan(self, text: str) -> None:
        tokens = list(tokens_in(text))
        self._tokens = AhoCorasick(tokens, matchkind=MatchKind.LeftmostLongest) if tokens else None

    def _value(self, value: Any, suspicion: Suspicion = Suspicion.NONE) -> Any:
        if isinstance(value, dict):
            return self._mapping(value, suspicion)
        if isinstance(value, list):
            return self._list(value, suspicion)
        if suspicion and isinstance(value, str) and "\n" in value.strip() and suspicion < Suspicion.PASSWORD:
            # A file, such as auth.conf, of which most may be evidence.
            spans = entries(value, 0, len(value), min(suspicion, Suspicion.UNUSUAL))
            return self._replaced(value, [*(Find(*span, NAMED) for span in spans), *self._all_finds(value)])
        if suspicion and is_credential(str(value), suspicion) and not _is_document(value, suspicion):
            return self._whole(str(value), NAMED)
        return self._text(value, suspicion) if isinstance(value, str) else value

    def _text(self, text: str, suspicion: Suspicion = Suspicion.NONE) -> str:
        if not text.isascii():
            text = text.encode(errors="replace").decode()
        if not suspicion and self._is_plain(text):
            return text
        # JSON, such as a last-applied annotation, is read as the object that it repeats.
        if text.startswith(_JSON_STARTS) and text.strip() not in self._repeats.spellings:
            with suppress(ValueError, RecursionError):
                parsed = json.loads(text)
                text = text if (shown := self._value(parsed, suspicion)) == parsed else json.dumps(shown)
                return self._replaced(text, self._matches(text))
        finds = self._all_finds(text)
        if suspicion:  # Such as "Basic dXNlcg==".
            finds = [*finds, *(Find(*at, NAMED) for at in entries(text, 0, len(text), Suspicion.RANDOM))]
        return self._replaced(text, finds) if finds else text

    def _is_plain(self, text: str) -> bool:
        """One quick look, which spares most text the search."""
        if self._patterns or (self._tokens and self._tokens.find_matches_as_strings(text)):
            return False
        return not self._cues.find_matches_as_strings(text.casefold())

    def _all_finds(self, text: str) -> list[Find]:
        finds = self._finds(text) if len(text) < _LONGEST_CACHED else self._search(text)
        tokens = self._tokens.find_matches_as_indexes(text) if self._tokens else ()
        return [*finds, *(Find(*at[1:], "tokens") for at in tokens)] if tokens else finds

    def _search(self, text: str) -> list[Find]:
        return [*credentials_in(text), *self._matches(text)]

    def _mapping(self, fields: Json, outer: Suspicion) -> Json:
        shown: Json = {}
        for name, value in fields.items():
            if isinstance(value, dict) and (name == "binaryData" or _holds_secrets(fields, name)):
                kind = "binary values of ConfigMaps" if name == "binaryData" else "values of Secrets"
                read = str if name == "stringData" else _decoded
                shown[name] = {self._text(key): self._whole(read(one), kind) for key, one in value.items()}
            elif name == "args" and isinstance(value, list) and isinstance(fields.get("command"), list):
                shown[name] = self._list(value, outer, fields["command"])
            else:
                called = str(fields.get("name", fields.get("key", name))) if name == "value" else name
                suspicion = suspicion_of(called, outer)
                shown[name if name in _FIXED_NAMES else self._text(name)] = self._value(value, suspicion)
        return shown

    def _list(self, items: list[Any], outer: Suspicion, program: Sequence[Any] = ()) -> list[Any]:
        """It may be a command's arguments, or names and their values in turn."""
        shown, before = [], ""
        passwords = passwords_by_argument([*program, *items])
        for number, item in enumerate(items, len(program)):
            word = item if isinstance(item, str) else ""
            suspicion = suspicion_of(before) if before and " " not in before else Suspicion.NONE
            if not _OPTION.fullmatch(before):
                suspicion = min(suspicion, Suspicion.UNUSUAL) if word else Suspicion.NONE
            if number in passwords:
                find = Find(*passwords[number], IN_COMMANDS)
                shown.append(self._replaced(word, [find, *self._all_finds(word)]))
            else:
                is_option = _OPTION.fullmatch(word) and not outer
                shown.append(self._value(item, Suspicion.NONE if is_option else max(outer, suspicion)))
            before = word if "=" not in word else ""
        return shown

    def _record(self, record: ClusterRecord) -> ClusterRecord:
        series = [one | {"metric": self.value(one["metric"])} for one in record.node_series]
        shown = {name: self.value(getattr(record, name)) for name in ("objects", "rules", "ended_series")}
        return record.model_copy(update=shown | {"node_series": series})

    def _row(self, row: Row) -> Json:
        return {
            name: cell if name in _NOT_TEXT or not cell else self._value(cell) for name, cell in row.items()
        }

    def _spans(self, spans: list[Json]) -> Iterator[Json]:
        for span in spans:
            self._scan(text := str(span))
            yield span if text.isascii() and "\\" not in text and self._is_plain(text) else self._row(span)

    def _logs(self, rows: Iterable[Row]) -> Iterator[Row]:
        amid_key = set[str]()  # A key that a container printed is a row for each of its lines.
        for batch in batched(rows, _ROWS_AT_ONCE):
            # Rows have most of their cells in common, so each text is looked at once.
            bodies, ids, names, values = _texts_of(batch)
            self._scan("\n".join([*bodies, *names, *values]))
            bodies = self._not_plain(bodies)
            others = {one for one in self._not_plain(ids, names, values) if self._may_change(one)}
            shown = []  # A list, so that nothing else is scanned before these rows are done.
            for row in batch:
                if others and not others.isdisjoint(_cells_beside_body(row)):
                    shown.append(self._log(row, self._row(row), amid_key))
                elif amid_key or row["Body"] in bodies:
                    shown.append(self._log(row, {**row, "Body": self._text(row["Body"])}, amid_key))
                else:
                    shown.append(row)
            yield from shown

    def _not_plain(self, *groups: set[str]) -> set[str]:
        """As `_is_plain` would have it, in one look at all of them."""
        texts = list(chain(*groups))
        if self._patterns or self._tokens:
            return set(filterfalse(self._is_plain, texts))
        folded = list(map(str.casefold, texts))
        if not (matches := self._cues.find_matches_as_indexes("\0".join(folded))):
            return set()
        ends = list(accumulate(len(text) + 1 for text in folded))
        return {texts[bisect_right(ends, start)] for _, start, _ in matches}

    def _may_change(self, text: str) -> bool:
        """Itself, or a value that it names."""
        if len(text) >= _LONGEST_CACHED or text.startswith(_JSON_STARTS):
            return True
        return bool(suspicion_of(text) or self._all_finds(text))

    def _log(self, row: Row, shown: Json, amid_key: set[str]) -> Row:
        """Hides the lines of a private key too."""
        body, source = row["Body"], row["ResourceAttributes"]
        if amid_key and str(source) in amid_key:
            if re.fullmatch(r"\s*[\w+/=]+\s*", body):
                shown["Body"] = self._hide(body, "private keys")
            elif "-----END" in body:
                amid_key.discard(str(source))
        if _KEY_MARK.findall(body)[-1:] == ["BEGIN"]:
            amid_key.add(str(source))
        return shown

    def _matches(self, text: str) -> Iterator[Find]:
        yield from self._repeats.within(text)
        # By number, since a pattern may well spell out what it is to hide.
        for number, pattern in enumerate(self._patterns if self._met is None else (), 1):
            yield from (
                Find(*m.span(), f"matches of pattern {number}") for m in pattern.finditer(text) if m[0]
            )

    def _replaced(self, text: str, finds: Iterable[Find]) -> str:
        merged: list[Find] = []
        for find in sorted(finds, key=lambda find: (find.start, -find.end)):
            if merged and find.start < merged[-1].end:
                merged[-1] = merged[-1]._replace(end=max(find.end, merged[-1].end))
            else:
                merged.append(find)
        pieces, done = [], 0
        for start, end, kind in merged:
            value = self._repeats.spellings.get(text[start:end], text[start:end])
            pieces += [text[done:start], self._hide(value, kind)]
            done = end
        return "".join(pieces) + text[done:]

    def _whole(self, value: str, kind: str) -> str:
        if self._met is not None:
            self._text(value)  # A URL or a file of settings holds credentials that may also show alone.
        return value and self._hide(value, kind)

    def _hide(self, value: str, kind: str) -> str:
        if self._met is not None:
            self._met.add(value)
        self.hidden[kind] += 1
        return placeholder(self._key, value)


def _texts_of(rows: Sequence[Row]) -> tuple[set[str], set[str], set[str], set[str]]:
    """The bodies, the IDs, the names of attributes, and the other values in rows of a log."""
    bodies, traces, spans, levels, fields, sources = zip(*map(_LOG_CELLS, rows), strict=True)
    maps = [*filter(None, fields), *dict(zip(map(id, sources), sources, strict=True)).values()]
    values = set(chain(levels, chain.from_iterable(map(dict.values, maps))))
    return set(bodies), {*traces, *spans}, set(chain.from_iterable(maps)), values


def _cells_beside_body(row: Row) -> list[str]:
    _, *cells, fields, source = _LOG_CELLS(row)
    return [*cells, *fields, *fields.values(), *source, *source.values()]


def _is_document(value: object, suspicion: Suspicion) -> bool:
    """JSON under a name that may well hold other things too, such as `credentials`."""
    return suspicion < Suspicion.TOKEN and isinstance(value, str) and value.startswith(_JSON_STARTS)


def _holds_secrets(fields: Json, name: str) -> bool:
    return name in ("data", "stringData") and str(fields.get("kind")).lower() == "secret"


def _decoded(value: object) -> str:
    try:
        return base64.b64decode(str(value), validate=True).decode()
    except ValueError:
        return str(value)
