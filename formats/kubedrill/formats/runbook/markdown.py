"""Finds the code in a Markdown file, also where MkDocs or HTML has indented or wrapped it."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

MANUAL_COMMENT = re.compile(r"\s*(#|<!--)\s*manual\s*(-->|:|$)", re.IGNORECASE | re.MULTILINE)

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n[\w-]+:.*\n(?:(?!```).*\n)*?---[ \t]*$", re.MULTILINE)
_CONTAINER = re.compile(
    r"""(===[+!]*\s+["']|!!!\s*\w|\?\?\?\+?\s*\w|:::|</?(details|summary|div|tabs|tabitem)\b)""",
    re.IGNORECASE,
)
_VERBATIM_HTML = re.compile(r"<(!--|pre\b|script\b|style\b)", re.IGNORECASE)
_WRAPPERS = re.compile(r"</?(pre|code)\b[^>]*>", re.IGNORECASE)
_INTERRUPTS = ["paragraph", "reference", "blockquote"]


@dataclass(frozen=True)
class Code:
    form: Literal["fenced", "indented", "inline"]
    line: int
    title: str
    text: str
    marked_manual: bool
    info: str = ""  # What follows a fence's backticks.
    lead_in: str = ""  # The prose before inline code, in its paragraph.


def code_in(text: str) -> tuple[str, list[Code]]:
    """The first heading, and all the code in order."""
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), re.sub("\r\n?", "\n", text))
    tokens, found, titles, marked = _parser().parse(text), list[Code](), [""], False
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "heading_open":
            titles.append(" ".join(tokens[index + 1].content.split()))
            marked = False
        elif token.type == "html_block" and token.content.lstrip().lower().startswith("<pre"):
            content = html.unescape(_WRAPPERS.sub("", token.content))
            found.append(Code("indented", line, titles[-1], content, marked))
        elif token.type == "html_block":
            marked = bool(MANUAL_COMMENT.match(token.content))
        elif token.type == "fence":
            found.append(Code("fenced", line, titles[-1], token.content, marked, token.info))
            marked = False
        elif token.type == "code_block":
            found.append(Code("indented", line, titles[-1], token.content, marked))
        elif token.type == "inline":
            found += _inline(token, line, titles[-1], marked)
    return next(iter(titles[1:]), ""), found


def _inline(paragraph: Token, line: int, title: str, marked: bool) -> Iterator[Code]:
    prose, in_tag = "", False
    for token in paragraph.children or []:
        if token.type == "code_inline" or (in_tag and token.type == "text"):
            # Three backticks are a fence that its indentation made part of the paragraph.
            stray = token.markup == "```" and paragraph.content.count("\n") > 1
            text = f"```{token.content}" if stray else token.content
            yield Code("inline", line, title, text, marked, lead_in=prose)
        elif token.type in ("softbreak", "hardbreak"):
            line, prose = line + 1, f"{prose} "
        elif token.type == "text":
            prose = (prose + token.content)[-200:]
        in_tag = token.type == "html_inline" and token.content.lower() == "<code>"


def _parser() -> MarkdownIt:
    parser = MarkdownIt().enable("table")
    parser.block.ruler.at("html_block", _verbatim_html, {"alt": _INTERRUPTS})
    parser.block.ruler.before("html_block", "container", _container, {"alt": _INTERRUPTS})
    parser.block.ruler.before("code", "indented_fence", _indented_fence)
    return parser


def _start_of(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _verbatim_html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """CommonMark takes all up to a blank line for HTML after any tag, which would hide a fence."""
    return bool(_VERBATIM_HTML.match(_start_of(state, line))) and html_block(state, line, end, silent)


def _container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A tab, an admonition or a tag. What is indented below it is Markdown, and not a code block."""
    if state.is_code_block(line) or not _CONTAINER.match(opening := _start_of(state, line)):
        return False
    if not silent:
        token = state.push("inline", "", 0)
        token.content, token.map, token.children = opening, [line, line + 1], []
        state.line, first = line + 1, state.skipEmptyLines(line + 1)
        if first < end and state.sCount[first] > state.sCount[line]:
            _read_indented(state, first, end, min(state.sCount[first], state.sCount[line] + 4))
    return True


def _indented_fence(state: StateBlock, line: int, end: int, _silent: bool) -> bool:
    if not (state.is_code_block(line) and _start_of(state, line).startswith(("```", "~~~"))):
        return False
    _read_indented(state, line, end, state.sCount[line])
    return True


def _read_indented(state: StateBlock, line: int, end: int, indent: int) -> None:
    outer, state.blkIndent = state.blkIndent, indent
    state.level += 1  # The parser bounds this.
    state.md.block.tokenize(state, line, end)
    state.level -= 1
    state.blkIndent = outer
