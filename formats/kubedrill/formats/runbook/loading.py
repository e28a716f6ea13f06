"""One runbook: its steps, the alerts that it is for, and the filling of its placeholders."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from kubedrill.formats import limits
from kubedrill.formats.documents import read_bytes, suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.runbook import shell
from kubedrill.formats.runbook.alerts import FORMER_NAMES, LABELS, KnownAlert, known_alerts
from kubedrill.formats.runbook.markdown import code_in
from kubedrill.formats.runbook.placeholders import Placeholder, key, meanings, placeholders_in
from kubedrill.formats.runbook.steps import Block, steps_of

# These mean the same within quotes and without, so a value of them stays text wherever it is put.
_WORD = re.compile(r"[\w@%+=:,./-]*", re.ASCII)
_FUNCTION = re.compile(r"^\s*(function \w|[\w-]+\s*\(\))", re.MULTILINE)

_BRANCH = re.compile(r"^\s*(if|case)\s", re.MULTILINE)


@dataclass(frozen=True)
class Runbook:
    name: str
    sha256: str
    blocks: list[Block]
    values: Mapping[str, str]
    path: Path = Path()
    heading: str = ""
    not_taken: list[str] = field(default_factory=list)  # Its code that is no step, with the reason.

    def fit(self, alert: str, url: str = "") -> int:
        """How surely it is for that alert: by the URL, by the file's name, or by the heading. 0 if not."""
        own, linked = _place(self.path.absolute().as_posix()), _place(unquote(re.split("[#?]", url)[0]))
        shared = next((n for n, (a, b) in enumerate(zip(own, linked, strict=False)) if a != b), len(linked))
        if shared:
            return 2 + shared
        if own and own[0] in map(_squashed, (alert, FORMER_NAMES.get(alert, alert))):
            return 2
        return _squashed(alert) in map(_squashed, [self.heading, *re.findall(r"[\w-]+", self.heading)])

    def variables(self, labels: Mapping[str, str]) -> dict[str, str]:
        """Each in lower and in upper case. What was set outranks a label."""
        given = {key(name): value for name, value in labels.items() if name in LABELS} | dict(self.values)
        return {spell(name): value for name, value in given.items() for spell in (str.lower, str.upper)}

    def filled(self, block: Block, labels: Mapping[str, str]) -> str:
        """Raises BadInput where this alert cannot fill a placeholder."""
        parts, at, exported, exports = [], 0, self.variables(labels), dict[str, str]()
        for one in self._placeholders[block]:
            if (value := self._value(one, labels)) is None:
                if one.variable and _BRANCH.search(block.script, 0, one.start):
                    continue  # That branch may be for another alert.
                raise BadInput(f"the alert has no label {one.labels[0]} for {one.text}")
            if problem := _unsafe(one, value):
                raise BadInput(problem)
            if not one.variable:
                parts += [block.script[at : one.start], value]
                at = one.start + len(one.text)
            elif one.variable not in exported:
                exports.setdefault(one.variable, f"export {one.variable}={shlex.quote(value)}\n")
        return "".join([*exports.values(), *parts, block.script[at:]])

    def needs(self, alerts: Sequence[KnownAlert]) -> list[str]:
        """All that stands in the way of running it, each said once."""
        fills = [one.fills for one in alerts if self.fit(one.name, one.url)]
        labels, found = dict.fromkeys(sorted(set(LABELS).union(*fills)), ""), dict[str, str]()
        for block in self.blocks:
            for one in () if block.manual or block.optional else self._placeholders[block]:
                value = self._value(one, labels)
                if (
                    problem := _unfilled(one, [*self.values, *labels])
                    if value is None
                    else _unsafe(one, value)
                ):
                    found.setdefault(one.text, f"line {block.line}: {problem}")
        if all(block.manual for block in self.blocks):
            return ["it has no step to run. Put its commands in a block that begins with ```sh."]
        return list(found.values())

    def require_runnable(self, alerts: Sequence[KnownAlert]) -> None:
        if not (needs := self.needs(alerts)):
            return
        if all(block.manual for block in self.blocks):
            needs += [f"not taken, {one}" for one in self.not_taken]
        else:
            needs.append(
                "A block that only a person can fill in may be marked as manual. "
                "A runbook that is named after its alert can use more of that alert's labels."
            )
        raise BadInput("\n  ".join([f"{self.path} cannot be run yet:", *needs]))

    def _value(self, one: Placeholder, labels: Mapping[str, str]) -> str | None:
        by_meaning = {meanings(name)[0]: value for name, value in self.values.items()}
        known = {key(name): value for name, value in labels.items()} | by_meaning | dict(self.values)
        names = [one.name] if one.name in self.values else one.labels
        return next((known[name] for name in names if name in known), None)

    @cached_property
    def _placeholders(self) -> dict[Block, list[Placeholder]]:
        """Without the variables that the runbook has set by then."""
        each = [set[str]() if block.manual else shell.assigned(block.script) for block in self.blocks]
        found = {}
        for number, block in enumerate(self.blocks, 1):
            # A function's body runs when a later step calls it.
            earlier = each if _FUNCTION.search(block.script) else each[:number]
            found[block] = [
                one
                for one in placeholders_in(block.script)
                if not (one.variable and any(names is None or one.variable in names for names in earlier))
            ]
        return found


def load_runbook(path: Path, values: Mapping[str, str]) -> Runbook:
    return parse_runbook(read_bytes(path), path, values)


def parse_runbook(content: bytes, path: Path, values: Mapping[str, str]) -> Runbook:
    """`path` only names it. It is refused unless it can be run."""
    (runbook := read_runbook(content, path, values)).require_runnable(known_alerts())
    return runbook


def read_runbook(content: bytes, path: Path, values: Mapping[str, str]) -> Runbook:
    """Whatever it still needs."""
    limits.require_size(path, len(content), limits.RUNBOOK_BYTES)
    values = checked_values(values)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it as that.") from error
    heading, code = code_in(text.replace("\N{NO-BREAK SPACE}", " "))
    blocks, not_taken = steps_of(code, path)
    if len(blocks) > limits.RUNBOOK_STEPS:
        raise limits.past(path, f"it has more than {limits.RUNBOOK_STEPS} steps")
    placeless = [replace(block, line=0) for block in blocks]
    identity = hashlib.sha256(repr((placeless, sorted(values.items()))).encode()).hexdigest()
    return Runbook(path.name, identity, blocks, values, path, heading, not_taken)


def checked_values(values: Mapping[str, str]) -> dict[str, str]:
    for name in values:
        if not re.fullmatch(r"[A-Za-z_][\w -]*", name.strip(), re.ASCII):
            raise BadInput(f"--set {name} is not NAME=VALUE, with a name of letters, digits, - and _")
    return {key(name): value for name, value in values.items()}


def _unfilled(one: Placeholder, known: Iterable[str]) -> str:
    return f"nothing fills {one.text}.{suggestion(one.name, known)} Give --set {one.name}=VALUE."


def _unsafe(one: Placeholder, value: str) -> str | None:
    if one.variable or _WORD.fullmatch(value):
        return None
    return f'the value for {one.text} has spaces or signs that a shell would act on: write "${one.name}"'


def _place(path: str) -> list[str]:
    """The parts of a path or a URL, last first, as they stay when a site is built from the files."""
    parts = [_squashed(re.sub(r"\.(md|markdown|html?)$", "", part.lower())) for part in path.split("/")]
    return [part for part in reversed(parts) if part not in ("", "readme", "index")]


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()
