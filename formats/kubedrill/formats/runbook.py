"""A runbook: Markdown as teams write it, whose fenced shell blocks are its steps. See docs/drills.md."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from markdown_it import MarkdownIt

from kubedrill.formats import limits
from kubedrill.formats.documents import read_bytes, suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.sessions import commands_in

# What an alert may say of itself.
LABELS = ("alertname", "namespace", "service", "deployment", "severity")

_SHELLS = ("sh", "bash", "zsh", "shell")
_MAYBE_OUTPUT = ("", "console", "shell-session", "sh-session", "shellsession", "terminal", "text")
_COMMAND = re.compile(r"^\s*(\$ |kubectl |promql |curl |export )", re.MULTILINE)
_MANUAL_COMMENT = re.compile(r"\s*(#|<!--)\s*manual\s*(-->|:|$)", re.IGNORECASE | re.MULTILINE)
_TIMEOUT = re.compile(r"\btimeout\s*=\s*\"?([^\s\"},]*)")
_PLACEHOLDER = re.compile(
    r"(?<![<\w])<(?!(?:none|nil|pending|unknown|unset)>)([a-z][\w-]*(?: [\w-]+){0,3})>"
    r"|\{\{\s*(?:\$labels\.|\.(?:Common)?Labels\.)?(?!(?:end|else|break|continue|println)\b)([a-z][\w-]*)\s*\}\}",
    re.IGNORECASE,
)
# These mean the same within quotes and without, so a value of them stays text wherever it is put.
_WORD = re.compile(r"[\w@%+=:,./-]*", re.ASCII)


@dataclass(frozen=True)
class Block:
    line: int
    title: str
    script: str
    manual: bool
    seconds: int | None


@dataclass(frozen=True)
class Runbook:
    name: str
    sha256: str
    blocks: list[Block]
    values: Mapping[str, str]

    def variables(self, labels: Mapping[str, str]) -> dict[str, str]:
        """Each in lower and in upper case. What was set outranks a label."""
        given = {key(name): value for name, value in labels.items() if name in LABELS} | dict(self.values)
        return {spell(name): value for name, value in given.items() for spell in (str.lower, str.upper)}

    def filled(self, block: Block, labels: Mapping[str, str]) -> str:
        """Raises BadInput where this alert cannot fill a placeholder."""
        known = self.variables(labels)

        def value(found: re.Match[str]) -> str:
            if (name := key(found[1] or found[2])) not in known:
                raise BadInput(f"the alert has no label {name} for {found[0]}")
            if not _WORD.fullmatch(known[name]):
                raise BadInput(
                    f'the value for {found[0]} has spaces or signs that a shell would act on: write "${name}"'
                )
            return known[name]

        return "".join(
            line if line.lstrip().startswith("#") else _PLACEHOLDER.sub(value, line)
            for line in block.script.splitlines(keepends=True)
        )


def key(name: str) -> str:
    """`Pod name`, `pod-name` and `POD_NAME` are one."""
    return re.sub(r"[\s-]+", "_", name.strip()).lower()


def load_runbook(path: Path, values: Mapping[str, str]) -> Runbook:
    return parse_runbook(read_bytes(path), path, values)


def parse_runbook(content: bytes, path: Path, values: Mapping[str, str]) -> Runbook:
    """`path` only names it."""
    limits.require_size(path, len(content), limits.RUNBOOK_BYTES)
    for name in values:
        if not re.fullmatch(r"[A-Za-z_][\w -]*", name.strip(), re.ASCII):
            raise BadInput(f"--set {name} is not NAME=VALUE, with a name of letters, digits, - and _")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it as that.") from error
    blocks = list(_blocks(text.replace("\N{NO-BREAK SPACE}", " "), path))
    if all(block.manual for block in blocks):
        raise BadInput(f"{path} has no fenced shell block to run. Begin one with ```sh.")
    if len(blocks) > limits.RUNBOOK_STEPS:
        raise limits.past(path, f"it has more than {limits.RUNBOOK_STEPS} steps")
    values = {key(name): value for name, value in values.items()}
    placeless = [replace(block, line=0) for block in blocks]
    identity = hashlib.sha256(repr((placeless, sorted(values.items()))).encode()).hexdigest()
    runbook = Runbook(path.name, identity, blocks, values)
    for block in blocks:
        _require_fillable(runbook, block, path)
    return runbook


def _require_fillable(runbook: Runbook, block: Block, path: Path) -> None:
    try:
        if not block.manual:
            runbook.filled(block, dict.fromkeys(LABELS, ""))
    except BadInput as error:
        problem = str(error)
        if missing := re.fullmatch(r"the alert has no label (\S+) for (.*)", problem):
            problem = (
                f"nothing fills {missing[2]}.{suggestion(missing[1], [*runbook.values, *LABELS])} "
                f"Give --set {missing[1]}=VALUE, or mark the block as manual."
            )
        raise BadInput(f"{path}, line {block.line}: {problem}") from error


def _blocks(text: str, path: Path) -> Iterator[Block]:
    title, marked, tokens = "", False, MarkdownIt().parse(text)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title, marked = " ".join(tokens[index + 1].content.split()), False
        elif token.type == "html_block":
            marked = bool(_MANUAL_COMMENT.match(token.content))
        elif token.type == "fence":
            assert token.map
            words, line = re.findall(r"[\w-]+", token.info.lower()) or [""], token.map[0] + 1
            manual = marked or "manual" in words or bool(_MANUAL_COMMENT.match(token.content))
            marked = False
            is_shell = words[0] in _SHELLS or (words[0] in _MAYBE_OUTPUT and _COMMAND.search(token.content))
            if is_shell and (script := commands_in(token.content)):
                yield Block(line, title, script, manual, _seconds(token.info, f"{path}, line {line}"))


def _seconds(info: str, where: str) -> int | None:
    if not (found := _TIMEOUT.search(info.lower())):
        return None
    spelled = re.fullmatch(r"([0-9]{1,6})([sm]?)", found[1])
    seconds = int(spelled[1]) * (60 if spelled[2] == "m" else 1) if spelled else 0
    if not 0 < seconds <= limits.STEP_SECONDS:
        raise BadInput(
            f"{where}: timeout is a time from 1s to {limits.STEP_SECONDS // 60}m, as in timeout=90s"
        )
    return seconds
