"""Replaces the credentials in any source's material with placeholders, before a byte of it is written."""

import base64
import json
import re
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from ahocorasick_rs import AhoCorasick, MatchKind

from kubedrill.capture.credentials import SIGNS, Find, credentials_in, is_a_value, names_a_credential
from kubedrill.capture.objects import placeholder
from kubedrill.capture.writer import Material
from kubedrill.formats.cluster_record import ClusterRecord
from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import Row

SHORTEST_SOUGHT = 6  # A shorter value, such as a port or "admin", would blot out unrelated text.
_NOT_TEXT = {"Timestamp", "TimestampTime", "Events.Timestamp", "SpanKind", "StatusCode"}
# The writer and every reader go by these, whatever a password or a pattern happens to be.
_FIXED_NAMES = {"metadata", "kind", "name", "namespace", "status", "labels", "state", "__name__", "service"}
# Within JSON, an escape can spell anything.
_SIGNS = [*SIGNS, "binarydata", "\\u", "\\/", "\\\\"]
_LONGEST_SOUGHT = 10_000  # A longer one, such as a Helm release, would cost much and is not repeated whole.
_KEY_MARK = re.compile(r"-----(BEGIN|END) [A-Z ]*PRIVATE KEY")


class Redactor:
    """A credential that `objects` reveal is then hidden wherever else it shows, with or without a name."""

    def __init__(self, objects: Sequence[Json], patterns: Sequence[re.Pattern[str]]) -> None:
        self.hidden = Counter[str]()
        self._key, self._patterns = secrets.token_bytes(32), patterns
        self._known: dict[str, str] = {}
        self._finder, self._signs = AhoCorasick([]), AhoCorasick(_SIGNS)
        # Names of pods and of fields come up on every line of a log.
        self._finds = lru_cache(maxsize=4096)(self._search)
        self._met: set[str] | None = set()
        # What controllers report is prose, in which the word after "secret:" is seldom one.
        self.value([item | {"status": None} for item in objects if item["kind"] != "Event"])
        met, self._met = self._met, None
        self.hidden.clear()
        # To hide a password such as "postgres" within names would both garble them and give it away.
        names = " ".join(
            f"{item['metadata']['name']} {item['metadata'].get('namespace')}" for item in objects
        )
        met = {value for value in met if len(value) <= _LONGEST_SOUGHT}
        sought = {
            value for value in met if len(value.strip()) >= SHORTEST_SOUGHT and value.strip() not in names
        }
        self.too_common = len(met - sought)
        self._known = {form: value.strip() for value in sought for form in _spellings(value)}
        self._finder = AhoCorasick(list(self._known), matchkind=MatchKind.LeftmostLongest)
        self._signs = AhoCorasick([*_SIGNS, *(form.casefold() for form in self._known)])
        self._finds.cache_clear()

    def material(self, material: Material) -> Material:
        return replace(
            material,
            logs=self._logs(material.logs),
            output=self._logs(material.output),
            record=material.record and self._record(material.record),
            objects=[one._replace(item=self.value(one.item)) for one in material.objects],
            events=[one._replace(item=self.value(one.item)) for one in material.events],
            spans=list(map(self._row, material.spans)),
            series=[one | {"metric": self.value(one["metric"])} for one in material.series],
            alerts=[(at, self.value(alerts)) for at, alerts in material.alerts],
            attachments={
                self.text(name): self.text(content.decode()).encode()
                for name, content in material.attachments.items()
            },
        )

    def value(self, value: Any, *, sensitive: bool = False) -> Any:
        """Anything that JSON can hold. `sensitive` says that its name is a credential's."""
        if isinstance(value, dict):
            return self._mapping(value)
        if isinstance(value, list):
            flags = [
                "",
                *(one if isinstance(one, str) and re.fullmatch(r"-[\w-]+", one) else "" for one in value),
            ]
            return [
                self.value(one, sensitive=not own and (sensitive or names_a_credential(flag)))
                for flag, own, one in zip(flags, flags[1:], value, strict=False)
            ]
        if sensitive and is_a_value(str(value)):
            return self._whole(str(value), "named credentials")
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        text = text.encode(errors="replace").decode()
        if self._is_plain(text):
            return text
        # JSON, such as a last-applied annotation, is read as the object that it repeats.
        if text.startswith("{") and text.strip() not in self._known:
            with suppress(ValueError, RecursionError):
                parsed = json.loads(text)
                text = text if (shown := self.value(parsed)) == parsed else json.dumps(shown)
                return self._replaced(text, self._matches(text))
        finds = self._finds(text) if len(text) < 200 else self._search(text)
        return self._replaced(text, finds) if finds else text

    def _is_plain(self, text: str) -> bool:
        """One quick look, which spares most text the search."""
        return not self._patterns and not self._signs.find_matches_as_strings(text.casefold())

    def _search(self, text: str) -> list[Find]:
        return [*credentials_in(text), *self._matches(text)]

    def _mapping(self, fields: Json) -> Json:
        shown = {}
        for name, value in fields.items():
            if isinstance(value, dict) and (name == "binaryData" or _holds_secrets(fields, name)):
                kind = "binary values of ConfigMaps" if name == "binaryData" else "values of Secrets"
                read = str if name == "stringData" else _decoded
                shown[name] = {self.text(key): self._whole(read(one), kind) for key, one in value.items()}
            else:
                called = str(fields.get("name")) if name == "value" else name
                shown[name if name in _FIXED_NAMES else self.text(name)] = self.value(
                    value, sensitive=names_a_credential(called)
                )
        return shown

    def _record(self, record: ClusterRecord) -> ClusterRecord:
        series = [one | {"metric": self.value(one["metric"])} for one in record.node_series]
        shown = {name: self.value(getattr(record, name)) for name in ("objects", "rules", "ended_series")}
        return record.model_copy(update=shown | {"node_series": series})

    def _row(self, row: Row) -> Json:
        return {
            name: cell if name in _NOT_TEXT or not cell else self.value(cell) for name, cell in row.items()
        }

    def _logs(self, rows: Iterable[Row]) -> Iterator[Row]:
        amid_key = set[str]()  # A key that a container printed is a row for each of its lines.
        is_plain_source = lru_cache(maxsize=4096)(self._is_plain)
        for row in rows:
            body, source, fields = row["Body"], row["ResourceAttributes"], row["LogAttributes"]
            cells = [row["TraceId"], row["SpanId"], row["SeverityText"], *fields, *fields.values()]
            from_plain = is_plain_source("\n".join(source.values()))
            if from_plain and not amid_key and self._is_plain("\n".join([body, *cells])):
                yield row
                continue
            body_alone = from_plain and self._is_plain("\n".join(cells))
            shown = {**row, "Body": self.text(body)} if body_alone else self._row(row)
            if amid_key and str(source) in amid_key:
                if re.fullmatch(r"\s*[\w+/=]+\s*", body):
                    shown["Body"] = self._hide(body, "private keys")
                elif "-----END" in body:
                    amid_key.discard(str(source))
            if _KEY_MARK.findall(body)[-1:] == ["BEGIN"]:
                amid_key.add(str(source))
            yield shown

    def _matches(self, text: str) -> Iterator[Find]:
        yield from (Find(*at[1:], "repeats of these") for at in self._finder.find_matches_as_indexes(text))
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
            pieces += [text[done:start], self._hide(self._known.get(text[start:end], text[start:end]), kind)]
            done = end
        return "".join(pieces) + text[done:]

    def _whole(self, value: str, kind: str) -> str:
        if self._met is not None:
            self.text(value)  # A URL or a file of settings holds credentials that may also show alone.
        return value and self._hide(value, kind)

    def _hide(self, value: str, kind: str) -> str:
        if self._met is not None:
            self._met.add(value)
        self.hidden[kind] += 1
        return placeholder(self._key, value)


def _holds_secrets(fields: Json, name: str) -> bool:
    return name in ("data", "stringData") and str(fields.get("kind")).lower() == "secret"


def _decoded(value: object) -> str:
    try:
        return base64.b64decode(str(value), validate=True).decode()
    except ValueError:
        return str(value)


def _spellings(value: str) -> set[str]:
    bare = value.encode(errors="replace").decode().strip()
    encoded = {base64.b64encode(one.encode(errors="replace")).decode() for one in (value, bare)}
    return {bare, quote(bare, safe=""), json.dumps(bare)[1:-1], *encoded}
