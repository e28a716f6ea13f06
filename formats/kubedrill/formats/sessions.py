"""Tells the commands in a pasted piece of a terminal from its prompts and its output."""

import re

_PROMPT = re.compile(r"[ \t]*(?:[\w.-]+@[\w.-]+:[^\s$]*)?\$(?: +|$)")
_FURTHER_PROMPT = re.compile(r"[ \t]*>(?: |$)")
_TABLE_HEADER = re.compile(r"(NAME|NAMESPACE|LAST SEEN|REVISION)(\s+[A-Z][A-Z()/%-]*)+\s*$")
_HEREDOC = re.compile(r"(?<!<)<<-?\s*['\"\\]?(\w+)")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*""", re.DOTALL)
_KEYWORD = re.compile(r"(?:^|[;&|\n])\s*(?:(?:do|then|else)\s+)?(for|while|until|if|case|done|fi|esac)\b")
_MOST_LINES = 200  # Of one command outside its here-documents, which keeps reading linear.


def commands_in(block: str) -> str:
    """With prompts, only what follows one is a command. Without, all is but a table of kubectl's."""
    lines = block.split("\n")
    prompted = any(map(_PROMPT.match, lines))
    kept: list[str] = []
    command: list[str] = []
    heredoc, echoed, in_table = None, False, False
    for line in lines:
        if not command and not heredoc:
            in_table = bool(_TABLE_HEADER.match(line) or (in_table and _is_row(line)))
            prompt = _PROMPT.match(line)
            if (prompted and not prompt) or in_table:
                continue
            line, echoed = line[prompt.end() :] if prompt else line, False
            first = len(kept)
        elif prompted and (echoed or len(kept) == first + 1) and (further := _FURTHER_PROMPT.match(line)):
            line, echoed = line[further.end() :], True
        if heredoc:
            heredoc = None if line.strip() == heredoc else heredoc
        else:
            command.append(line := line.rstrip())  # A space after a backslash would end the command.
            heredoc = found[1] if (found := _HEREDOC.search(line)) else None
        kept.append(line)
        if not heredoc and (len(command) > _MOST_LINES or _is_whole("\n".join(command))):
            command = []
    return "\n".join(kept).strip()


def _is_row(line: str) -> bool:
    return "  " in line.strip() and not line.lstrip().startswith(("kubectl", "#"))


def _is_whole(command: str) -> bool:
    bare = _QUOTED.sub("_", command)
    depth = sum(-1 if word in ("done", "fi", "esac") else 1 for word in _KEYWORD.findall(bare))
    depth += sum(bare.count(opening) - bare.count(closing) for opening, closing in ("()", "{}"))
    return depth <= 0 and not re.search(r"""['"]|(\\|\||&&)\s*\Z""", bare)
