"""Confines a PromQL expression to one namespace, by adding a matcher to each of its selectors.

The rest of the text stays as it was written, for Prometheus to evaluate or to refuse.
"""

import re

# What is left unclosed runs to the end, so that no text is scanned twice.
_STRING = r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|`[^`]*+`?"""
_COMMENT = re.compile(rf"(?P<string>{_STRING})|#[^\r\n]*", re.DOTALL)
_TOKEN = re.compile(
    rf"""(?P<grouping>(?i:by|without)\s*\([\w\s,]*+\))
    |(?P<modifier>(?i:on|ignoring|group_left|group_right)\s*\([\w\s,]*+\)|(?i:bool|group_left|group_right)(?![\w:]))
    |(?P<literal>{_STRING}|[\d.][\w.]*|(?i:inf|nan)(?![\w:])|\[[^\]]*+\]?)
    |(?P<name>[a-zA-Z_:][\w:]*+)(?P<called>(?=\s*(?:\(|(?i:by|without)\s*\()))?
    |(?P<matchers>\{{(?:{_STRING}|[^}}])*+\}}?)
    |\S""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_MATCHER_PART = re.compile(rf"{_STRING}|\w+|[=!~]+", re.DOTALL)


def confined(expression: str, namespace: str) -> str:
    text = _COMMENT.sub(lambda found: found["string"] or " ", expression)
    tokens = list(_TOKEN.finditer(text))
    parts, copied, metric, after_operand = [], 0, "", False
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        new = token[0]
        # A name that follows an operand is a keyword, such as `or` or `offset`. Elsewhere it is a metric's.
        is_metric = bool(token["name"]) and not after_operand and token["called"] is None
        if token["matchers"]:
            new = _with_matcher(new, metric, namespace)
        elif is_metric and not (following and following["matchers"]):
            new += _with_matcher("{}", new, namespace)
        metric = token[0] if is_metric else ""
        after_operand = is_metric or token.lastgroup in ("grouping", "literal", "matchers") or new == ")"
        parts += [text[copied : token.start()], new]
        copied = token.end()
    return "".join(parts) + text[copied:]


def _with_matcher(matchers: str, metric: str, namespace: str) -> str:
    words = _MATCHER_PART.findall(matchers)
    # With a second matcher on it, `absent` would drop the label.
    if ("namespace", "=", f'"{namespace}"') in zip(words, words[1:], words[2:], strict=False):
        return matchers
    # Every responder may read the nodes, whose series have no namespace.
    own = (
        f'namespace=~"{namespace}|"'
        if metric.startswith(("node_", "kube_node_"))
        else f'namespace="{namespace}"'
    )
    return f"{{{own}{',' if words else ''}{matchers[1:]}"
