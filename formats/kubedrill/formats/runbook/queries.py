"""Turns a block of PromQL into `promql` commands."""

import re
import shlex

_TEXT_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)|#.*""")
_OPERATOR = r"[-+*/%^<>=!,]|\b(and|or|unless|by|without|on|ignoring|group_left|group_right|offset|bool)\b"
_GOES_ON = re.compile(rf"({_OPERATOR})\s*(\([\w, ]*\))?$")
_FINAL_GROUPING = re.compile(r"\)\s*(by|without)\s*\([\w, ]*\)$")
_CONTINUES = re.compile(rf"{_OPERATOR}|[\[{{]")
_VARIABLE = r"\$\{?[A-Za-z_]"


def as_commands(block: str) -> str:
    """A block often holds several queries, each beginning on a line of its own."""
    queries, depth, is_open, last = list[list[str]](), 0, False, ""
    for written in block.split("\n"):
        if line := _TEXT_OR_COMMENT.sub(lambda found: found[1] or "", written).strip():
            bare = _TEXT_OR_COMMENT.sub("_", line)
            is_argument = bare.startswith("(") and last[-1:].isalpha()
            if not queries or not (depth > 0 or is_open or is_argument or _CONTINUES.match(bare)):
                queries.append([])
            queries[-1].append(line)
            depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
            ending = f"{last} {bare}"[-200:]
            is_open = bool(_GOES_ON.search(ending)) and not _FINAL_GROUPING.search(ending)
        last = line
    return "\n".join(f"promql {_quoted(' '.join(lines))}" for lines in queries)


def _quoted(query: str) -> str:
    if not re.search(_VARIABLE, query):
        return shlex.quote(query)
    return '"' + re.sub(rf'[\\"`]|(?!{_VARIABLE})\$', r"\\\g<0>", query) + '"'
