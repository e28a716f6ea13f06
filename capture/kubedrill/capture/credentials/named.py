"""Finds the values that go with a credential's name in a text of unknown syntax."""

import re
from collections.abc import Iterator
from itertools import islice

from kubedrill.capture.credentials import Span
from kubedrill.capture.credentials.names import Suspicion, names_an_identifier, suspicion_of
from kubedrill.capture.credentials.values import (
    is_credential,
    is_location,
    judged,
    looks_random,
    random_segments,
)

_REACH = 4000  # Of a list or a map. With no limit, a text could take time by the square of its length.
_NEAR_CHARACTERS, _NEAR_WORDS = 80, 8

_NAME = re.compile(r"(?<![\w+])-{0,2}[A-Za-z_](?:[\w.-]{0,100}\w)?(?![\w+])")
# What joins a name to its value. The two may also be a pair of fields, `name` and `value`.
_LINK = re.compile(
    r"""(?P<quote>["']?)\]?(?P<pair>[\s,]{1,40}["']?(?i:value)["']?(?=[ \t]*[:=]))?"""
    r"(?:[ \t]*(?P<sign>=>|:-(?=\S)|:=|==?|:(?!:)|,))?(?P<gap>[ \t]*)"
)
_TAG = re.compile(r"[:@]\w")  # Of an image, or the port of a host.
_SCHEME = r"(?:(?i:bearer|basic|token|apikey|negotiate) +)?"
_QUOTED = rf"""[bruN]?(?:"{{3}}|"){_SCHEME}((?:[^"\\\n]|\\.)*+)|[bruN]?'{_SCHEME}((?:[^'\\\n]|\\.|'')*+)"""
_IN_QUOTES = re.compile(rf"(?:(?:Some|Secret\w*|Optional|PASSWORD)?\()?(?:{_QUOTED})")
_BARE = re.compile(
    rf"""{_SCHEME}(\$\([^()\n]*\)|\$\{{[\w.]+\}}|\$?\{{\{{.*?\}}\}}|(?!\\+["'nrux])[^\s"']\S*?"""
    r"""(?=[&;,][\w.-]+[=:]|\},\{|\\*["'](?!\w)|\\+[nr]|[,;:)}\]]*+(?:[\s"']|$)))"""
)
_LINE = re.compile(rf"(?m){_SCHEME}((?:(?! #|[ &;,][\w.-]+[=:])[^\r\n])+?)[ \t;,]*(?: #.*)?\r?$")
_ELEMENT = re.compile(
    r"(?:</\w+>\s*<value|\"| [^<>\n]{1,200})?>\s*+(?:<!\[CDATA\[(.{1,999}?)\]\]>|([^<\n]{1,4000}+))\s*</"
)
_CODE = re.compile(r"""(?:[a-z_]+(?:\.\w+)+[(\[]|[a-z_]+\(["']|\w+\(\))""")
_NEXT_FIELD = re.compile(r"[A-Za-z_]{2,20}[=:](?![=/]|\s*$)")
_PROSE_GOES_ON = re.compile(r": | +[\w'\"]++(?![=:])")
_ENDS_LINE = re.compile(r"(?m);?[ \t]*\r?$")
_ENDS_PAIR = re.compile(r"""["'] ?[)}]""")
_VERB = re.compile(r"(?:is|was|to):? +")

_OPENING = re.compile(r"(?!\{\{)(?:map|\[\]\w+|&?[A-Z]\w+ ?)?[\[{]")
_BRACKET = re.compile(r"[\[\]{}]")
_BLOCK = re.compile(r"([|>][-+]?)?[ \t]*\r?\n")
_SECTION = re.compile(r"\][ \t]*\r?\n((?:[^\[\n].*\n?|\n)*)")
_ENTRY = re.compile(
    r"""(?:["']?(?P<name>[\w./-]++)["']?[ \t]*(?:=>|=(?![=\s]*$|=)|:(?!//))[ \t]*)?"""
    rf"""(?:(?:{_QUOTED})["']*|\$?\{{\{{.*?\}}\}}|\$\{{.*?\}}|#.*|{_SCHEME}([^\s"',;\[\]{{}}]++)(?![\[{{]))?""",
    re.MULTILINE,
)
_WORD = re.compile(r"""[^\s"'`,;&|<>(){}\[\]]+""")
_LABEL = re.compile(r"[\w./?-]+=(?!=*$)|\S*?sha\d+:")
_BEFORE = re.compile(r"""(?<![^\s"'=:])([^\s"'=:]{12,}+)["']? (?:as|is) (?:\w+ ){0,3}$""")
_VALUE_FIRST = re.compile(r"""[-{] *"?value"?: *["']?([^\s"',]+)["']?,?\s+"?name"?: *["']?$""")


def named_values(text: str) -> Iterator[Span]:
    for name in _NAME.finditer(text):
        if not (suspicion := suspicion_of(name[0])) or looks_random(name[0]):
            continue
        start, end = max(0, name.start() - 200), name.end()
        lead = text[start : name.start()].rpartition("\n")[2]
        in_path = lead.endswith("/")
        if in_path and _TAG.match(text, end):
            continue
        yield from _linked(name, lead, suspicion)
        yield from _near(text, end, 1 if in_path else _NEAR_WORDS)
        if (" as " in lead or " is " in lead) and (before := _BEFORE.search(text, start, name.start())):
            yield from judged(before, Suspicion.RANDOM)
        if "name" in lead and (before := _VALUE_FIRST.search(text, start, name.start())):
            yield from judged(before, suspicion)


def entries(text: str, start: int, end: int, suspicion: Suspicion) -> Iterator[Span]:
    """The credentials in a list, a map or a file that has a telling name."""
    for entry in _ENTRY.finditer(text, start, end):
        if (entry.lastindex or 0) > 1:
            yield from judged(entry, suspicion_of(entry["name"], suspicion) if entry["name"] else suspicion)


def _linked(name: re.Match[str], lead: str, suspicion: Suspicion) -> Iterator[Span]:
    """The value that the syntax gives to the name. The less sure that is, the more its looks decide."""
    text = name.string
    if element := _ELEMENT.match(text, name.end()):
        yield from judged(element, suspicion)
        return
    if lead == "[" and (section := _SECTION.match(text, name.end(), name.end() + _REACH)):
        yield from entries(text, *section.span(1), min(suspicion, Suspicion.UNUSUAL))
        return
    link = _LINK.match(text, name.end())
    assert link
    at, sign, is_option = link.end(), link["sign"], name[0].startswith("-")
    is_tuple = sign == "," and lead.endswith("{")  # Erlang's.
    if (sign == "," and not (link["quote"] or is_tuple)) or (lead.endswith("/") and not sign):
        return
    if not (sign or link["gap"] or link["quote"]) and text.startswith(("[", "{"), at):
        suspicion, sign = min(suspicion, Suspicion.UNUSUAL), ":"
    if not (sign or link["gap"] or text.startswith("(", at)):
        return
    assigned = sign not in (None, ",") or (is_tuple and not text.startswith(" ", link.end("sign")))
    if assigned and (end := _end_of_collection(text, at, lead)):
        opening = _OPENING.match(text, at) or _BLOCK.match(text, at)
        if opening and opening[0][0] not in "m[{|>\r\n":  # A printed object, whose fields may have no names.
            suspicion = min(suspicion, Suspicion.UNUSUAL)
        yield from entries(text, opening.end() if opening else at, end, suspicion)
    elif quoted := _IN_QUOTES.match(text, at):
        is_pair = sign == "," and _ENDS_PAIR.match(text, quoted.end())
        sure = assigned or is_option or is_pair or (not sign and suspicion == Suspicion.PASSWORD)
        if name[0].lower() == "secret" and (
            not sure or re.fullmatch(r"[a-z\d-]+/[a-z\d.-]+", quoted[quoted.lastindex or 0])
        ):
            suspicion = Suspicion.RANDOM  # Kubernetes names a Secret so.
        yield from judged(quoted, suspicion if sure else min(suspicion, Suspicion.UNUSUAL))
    elif _CODE.match(text, at):
        return
    elif assigned:
        yield from _assigned(link, lead, suspicion)
    elif sign or not link["gap"]:
        return
    elif (bare := _BARE.match(text, (_VERB.match(text, at) or link).end())) and bare[1][0] != "-":
        is_setting = name[0] in ("requirepass", "masterauth") or (
            suspicion == Suspicion.PASSWORD
            and lead.strip() in ("", "ENV")
            and "\n" in text
            and _ENDS_LINE.match(text, bare.end())
        )
        if is_option or is_setting:
            yield from judged(bare, suspicion)
        elif not _LABEL.match(bare[1]):
            yield from judged(bare, min(suspicion, Suspicion.UNUSUAL))


def _assigned(link: re.Match[str], lead: str, suspicion: Suspicion) -> Iterator[Span]:
    """A value with no quotes, after a sign such as `=` or `:`."""
    text, at = link.string, link.end()
    if not (bare := _BARE.match(text, at)):
        return
    starts_line = not lead.strip(" \t-")
    if link["gap"] and not starts_line and _NEXT_FIELD.match(text, at):
        suspicion = min(suspicion, Suspicion.RANDOM)  # The field is empty.
    elif link["sign"] == ":" and link["gap"] and not (link["quote"] or link["pair"]):
        # It may be a message, such as "cannot get token: deadline exceeded".
        in_sentence = _PROSE_GOES_ON.match(text, bare.end())
        is_field = starts_line or text[bare.end() : bare.end() + 2].strip().startswith((",", "}"))
        if suspicion == Suspicion.PASSWORD:
            in_sentence = None if starts_line else in_sentence
        if in_sentence or not (is_field or suspicion == Suspicion.PASSWORD):
            suspicion = min(suspicion, Suspicion.UNUSUAL)
    elif lead.endswith(":") and link["sign"] == ":" and not link["pair"]:
        suspicion = min(suspicion, Suspicion.RANDOM)  # A part of a longer name, such as an ARN.
    # On a line of its own, as in a file of settings, a value may have spaces.
    whole = starts_line and suspicion >= Suspicion.TOKEN and is_credential(bare[1], suspicion)
    yield from judged((whole and _LINE.match(text, at, at + _REACH)) or bare, suspicion)


def _end_of_collection(text: str, at: int, lead: str) -> int | None:
    """Of the brackets that open here, or of the indented lines that follow."""
    if opening := _OPENING.match(text, at):
        depth = 1
        for bracket in _BRACKET.finditer(text, opening.end(), at + _REACH):
            if not (depth := depth + (1 if bracket[0] in "[{" else -1)):
                # In `{noop}hunter2`, the brackets are a part of the value.
                return None if text[bracket.end() : bracket.end() + 1].isalnum() else bracket.start()
        return at + _REACH
    if block := _BLOCK.match(text, at):
        indent = len(lead) - len(lead.lstrip(" -"))
        lines = re.compile(rf"(?:(?: {{{indent}}}(?:[ \t]|- ).*|\r?)\n?)*").match(
            text, block.end(), at + _REACH
        )
        return lines and lines.end()
    return None


def _near(text: str, at: int, most: int) -> Iterator[Span]:
    """Random-looking words that follow on the same line, unless they have a name of their own."""
    previous, done = "", at
    for word in islice(_WORD.finditer(text, at, at + _REACH), most):
        gap = text[done : word.start()]
        if "\n" in gap or word.start() - at > _NEAR_CHARACTERS or (most == 1 and gap):
            return
        value, done = word[0].strip(":=").rstrip("."), word.end()
        if value and not (_LABEL.match(value) or names_an_identifier(previous)):
            if is_location(value):
                yield from random_segments(text, *word.span())
            elif is_credential(value, Suspicion.RANDOM):
                start = word.end() - len(word[0].lstrip(":="))
                yield start, start + len(text[start:done].rstrip(".:"))
        previous = value or previous
