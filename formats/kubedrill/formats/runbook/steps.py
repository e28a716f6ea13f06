"""Decides which of a runbook's code is a step, and says why the rest is not."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from kubedrill.formats import limits
from kubedrill.formats.errors import BadInput
from kubedrill.formats.runbook import inline, queries
from kubedrill.formats.runbook.markdown import MANUAL_COMMENT, Code
from kubedrill.formats.runbook.runme import Cell
from kubedrill.formats.sessions import commands_in

_SHELLS = ("sh", "bash", "zsh", "shell", "shellscript")
_MAYBE_OUTPUT = ("", "console", "shell-session", "sh-session", "shellsession", "terminal", "text")
_COMMAND = re.compile(rf"^[ \t]*(\$|export|{'|'.join(inline.PROGRAMS)}) ", re.MULTILINE)
_TIMEOUT = re.compile(r"\btimeout\s*=\s*\"?([^\s\"},]*)")
_NO_COMMAND = "no line begins with `$ ` or a known command. If it is shell, put it in a block marked sh"
_STRAY_FENCE = "its fence is indented too far for the text above it. Put an empty line between them"


@dataclass(frozen=True)
class Block:
    """Its repr goes into a runbook's hash, which stored runs hold."""

    line: int
    title: str
    script: str
    manual: bool
    seconds: int | None
    optional: bool = field(default=False, repr=False)  # Its failure is pointed out, and fails no drill.


def steps_of(pieces: list[Code], path: Path) -> tuple[list[Block], list[str]]:
    """The steps, and why other code is not taken."""
    read = [(code, _fenced(code, path) if code.form == "fenced" else _unfenced(code)) for code in pieces]
    has_script = any(
        code.form == "fenced" and _language(code) != "promql" and isinstance(one, Block) and not one.manual
        for code, one in read
    )
    steps, left = [], []
    for code, one in read:
        # Where fences hold the procedure, the prose around them also has examples and alternatives.
        if isinstance(one, Block) and has_script and code.form != "fenced":
            if inline.only_reads(one.script):
                steps.append(replace(one, optional=True))
            else:
                left.append(f"line {code.line}: it may change something, and is outside the fenced steps")
        elif isinstance(one, Block):
            steps.append(one)
        elif one:
            left.append(f"line {code.line}: {one}")
    return steps, list(dict.fromkeys(left))


def _language(code: Code) -> str:
    return next(iter(re.findall(r"[\w-]+", code.info.lower())), "")


def _fenced(code: Code, path: Path) -> Block | str:
    cell, language = Cell(code.info), "" if code.info.lstrip().startswith('{"') else _language(code)
    if cell.is_ignored:
        return "Runme's attributes say to ignore it"
    if cell.interpreter and Path(cell.interpreter).name not in _SHELLS:
        script = cell.for_interpreter(code.text)
    elif language == "promql":
        script = queries.as_commands(code.text)
    elif language in _SHELLS or (language in _MAYBE_OUTPUT and _COMMAND.search(code.text)):
        script = (commands := commands_in(code.text)) and cell.for_shell(commands)
    else:
        return _why_no_command(code) if language in _MAYBE_OUTPUT else f"it is marked {language}"
    if not script:
        return "it holds no command"
    manual = code.marked_manual or cell.is_manual or "manual" in re.findall(r"[\w-]+", code.info.lower())
    manual = manual or bool(MANUAL_COMMENT.match(code.text))
    seconds = _seconds(code.info, f"{path}, line {code.line}")
    return Block(code.line, cell.name or code.title, script, manual, seconds)


def _unfenced(code: Code) -> Block | str | None:
    """None for inline code that is no command, such as a name."""
    if code.text.lstrip().startswith("```"):
        return _STRAY_FENCE
    if code.form == "indented":
        if not (_COMMAND.match(code.text.strip()) and (script := commands_in(code.text))):
            return _why_no_command(code)
    elif not inline.is_command(script := code.text.strip().removeprefix("$ ")):
        return None
    elif reason := inline.why_not_run(script, code.lead_in):
        return reason
    return Block(code.line, code.title, script, code.marked_manual, None)


def _why_no_command(code: Code) -> str:
    first = next(filter(inline.is_command, map(str.strip, code.text.split("\n"))), None)
    return (first and inline.why_not_run(first, "")) or _NO_COMMAND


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
