"""The lines of `[Captures]` and `[Asserts]`: a query, its filters and, in an assert, a predicate."""

import json
import re
from collections import deque

from kubedrill.formats.documents import Json
from kubedrill.formats.hurl.templates import Variables, unescaped, unsupported

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|/(?:\\.|[^/\\])+/|\{\{.*?\}\}|#.*|[=!<>]=?|[^\s#]+')
_SEGMENT = re.compile(r"""\.?\[\s*(?:(-?\d+)|'([^']*)'|"([^"]*)"|(\*))\s*\]|\.([\w-]+)|\.(\*)""")
_QUERIES = ("status", "header", "cookie", "body", "jsonpath", "regex", "variable", "duration")
_FILTERS = ("count", "nth", "regex", "toInt", "urlEncode", "urlDecode", "htmlUnescape")
_COMPARISONS = ("==", "!=", ">", ">=", "<", "<=", "startsWith", "endsWith", "contains", "includes")
_PROPERTIES = ("exists", "isEmpty", "isString", "isInteger", "isNumber", "isBoolean", "isCollection")


def capture(line: str, variables: Variables) -> list[Json]:
    words = _words(line)
    query = _query(words, variables)
    if words:
        raise unsupported(f"the filter {words[0]}", ", ".join(_FILTERS))
    return query


def assertion(line: str, variables: Variables) -> Json:
    words = _words(line)
    query, name = _query(words, variables), _next(words, "a predicate")
    if negated := name == "not":
        name = _next(words, "a predicate")
    check: Json = {"query": query, "predicate": name, "negated": negated}
    if name == "matches":
        check["value"] = _pattern(_next(words, "a pattern")).pattern
    elif name in _COMPARISONS:
        check |= _value(_next(words, "a value"), variables)
    elif name not in _PROPERTIES:
        known = ", ".join((*_FILTERS, *_COMPARISONS, "matches", *_PROPERTIES))
        raise unsupported(f"the filter or predicate {name}", known)
    if words:
        raise ValueError(f"{words[0]} follows the end of the assert")
    return check


def _words(line: str) -> deque[str]:
    return deque(word for word in _TOKEN.findall(line) if not word.startswith("#"))


def _next(words: deque[str], what: str) -> str:
    if not words:
        raise ValueError(f"{what} is missing")
    return words.popleft()


def _query(words: deque[str], variables: Variables) -> list[Json]:
    if (name := _next(words, "a query")) not in _QUERIES:
        raise unsupported(f"the query {name}", ", ".join(_QUERIES))
    stages = [_stage(name, words, variables)]
    while words and words[0] in _FILTERS:
        stages.append(_stage(words.popleft(), words, variables))
    return [{"name": "body"}, *stages] if name == "regex" else stages


def _stage(name: str, words: deque[str], variables: Variables) -> Json:
    argument: object
    match name:
        case "jsonpath":
            argument = _segments(_fixed(_next(words, "a path")))
        case "regex":
            if not (pattern := _pattern(_next(words, "a pattern"))).groups:
                raise ValueError("the pattern needs a (group), which is what it yields")
            argument = pattern.pattern
        case "nth":
            if not re.fullmatch(r"-?\d+", index := _next(words, "an index")):
                raise ValueError(f"{index} is not an index")
            argument = int(index)
        case "header" | "cookie" | "variable":
            argument = _fixed(_next(words, "a name"))
            if name == "variable":
                variables.require(argument)
            if name == "cookie" and argument.endswith("]"):
                raise unsupported(f"the cookie attribute in {argument}", "the cookie's name alone")
        case _:
            return {"name": name}
    return {"name": name, "argument": argument}


def _quoted(word: str) -> str:
    if not re.fullmatch(r'".*"', word):
        raise ValueError(f"{word} should be in double quotes")
    return word[1:-1]


def _fixed(word: str) -> str:
    if "{{" in word:
        raise unsupported(f"the variable in {word}", "a fixed name, path or pattern")
    return unescaped(_quoted(word))


def _pattern(word: str) -> re.Pattern[str]:
    try:
        return re.compile(word[1:-1] if re.fullmatch("/.+/", word) else _fixed(word))
    except re.error as error:
        raise ValueError(f"{word} is not a regular expression as Python reads them: {error}") from error


def _segments(path: str) -> list[str | int | None]:
    """Names and indexes, and None for `*`."""
    if _SEGMENT.sub("", path) != "$" or not path.startswith("$"):
        raise unsupported(f"the JSONPath {path}", "names, indexes and *, as in $.items[0].id")
    return [
        int(index) if index else None if star or dotted_star else single or double or name
        for index, single, double, star, name, dotted_star in _SEGMENT.findall(path)
    ]


def _value(word: str, variables: Variables) -> Json:
    if word.startswith("{{"):
        return {"variable": variables.template(word)[1]}
    if re.fullmatch(r"true|false|null|-?(0|[1-9]\d*)(\.\d+)?", word):
        return {"value": json.loads(word)}
    if not word.startswith('"'):
        raise unsupported(f"the value {word}", "a quoted string, a number, true, false, null or a variable")
    return {"text": variables.template(_quoted(word))}
