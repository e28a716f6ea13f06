"""Reads enough of a script to know what is quoted, and which variables it sets.

No shell parser would do, since a script with placeholders is not valid shell.
"""

import re

BARE, EXPANDED, LITERAL, COMMENT = " ", '"', "'", "#"

_IN_BARE = re.compile(
    r"""(?P<literal>\\.|'[^']*')|(?P<comment>(?<![^\s;])\#[^\n]*)"""
    r"""|<<<|<<-?[ \t]*(?P<quote>['"\\]?)(?P<ending>[A-Za-z_]\w*)['"]?|.""",
    re.DOTALL,
)
_IN_QUOTES = re.compile(r"(?P<literal>\\.)|\$\(|.", re.DOTALL)
_KEYWORDS = ("if", "then", "else", "elif", "while", "until", "do", "time", "!")
_DECLARING = ("local", "declare", "typeset", "readonly", "let", "read", "mapfile", "readarray", "getopts")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[.*\])?\+?=")


def quoting(script: str) -> str:
    """For each character, how the shell reads it. A here-document counts as quoted."""
    marks, nesting, documents, at = list[str](), [BARE], list[re.Match[str]](), 0
    while found := (_IN_BARE if nesting[-1] == BARE else _IN_QUOTES).match(script, at):
        text, state, at = found[0], nesting[-1], found.end()
        mark = {"literal": LITERAL, "comment": COMMENT}.get(found.lastgroup or "", state)
        marks.append((EXPANDED if text == '"' else mark) * len(text))
        if text in ("(", "$(") and (state == BARE or text == "$("):
            nesting.append(BARE)
        elif text == '"' and state == BARE:
            nesting.append(EXPANDED)
        elif text == (")" if state == BARE else '"') and len(nesting) > 1:
            nesting.pop()
        elif found.lastgroup == "ending":
            documents.append(found)
        while text == "\n" and state == BARE and documents:
            opening = documents.pop(0)
            closing = re.compile(rf"^[ \t]*{opening['ending']}[ \t]*$|\Z", re.MULTILINE).search(script, at)
            assert closing
            marks.append((LITERAL if opening["quote"] else EXPANDED) * (closing.end() - at))
            at = closing.end()
    return "".join(marks)


def assigned(script: str) -> set[str] | None:
    """None if it may set any, as `eval` and `source` may."""
    script = script.replace("\\\n", " ")
    bare = "".join(c if mark == BARE else "%" for c, mark in zip(script, quoting(script), strict=True))
    names = set(re.findall(r"\$\{(\w+):?=", script)) | set(re.findall(r"\(\(\s*(\w+)\s*[-+=]", bare))
    for command in re.split(r"[;&|(){}`\n]", re.sub(r"\$\{[^{}\n]*\}", "%", bare)):
        words = command.split()
        while words and ((found := _ASSIGNMENT.match(words[0])) or words[0] in _KEYWORDS):
            names.update([found[1]] if found else [])
            del words[0]
        match words:
            case ["eval" | "source" | ".", _, *_]:
                return None
            case ["for" | "select", name, *_] | ["printf", "-v", name, *_]:
                names.add(name)
            case [program, *rest] if program in _DECLARING:
                names.update(re.split(r"[+=\[]", word)[0] for word in rest)
            case ["export", *rest]:
                names.update(word.partition("=")[0] for word in rest if "=" in word)
    return names
