"""Finds what a script leaves for its reader to fill in, and says which label of an alert each may mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kubedrill.formats.runbook import shell

_ANGLED = (
    r"(?<![<\w?])<(?!(?:none|nil|pending|unknown|unset)>|\w+://)"
    r"""((?:"[\w :]+" )?[a-z](?:[\w ,.:'/()-]{0,100}[\w)-])?)(?<! [0-9])>"""
)
_TEMPLATED = (
    r"\{\{\s*(\$labels\.|\.(?:Common)?Labels\.)?(?!(?:end|else|break|continue|println)\b)([a-z][\w-]*)\s*\}\}"
)
_ANYWHERE = re.compile(f"{_ANGLED}|{_TEMPLATED}", re.IGNORECASE)
# These are also globs, regular expressions and jq, so they count only as an argument or a part of one.
_BRACKETED = re.compile(
    r"""(?<=[\s=/:."'-])(?:\[([A-Z]{2,}(?:[_ -][A-Z]{2,})*|[a-z]{3,}(?:[_ -][a-z]{2,})*)\]"""
    r"|\{([A-Za-z][\w-]+)\})"
)
_CAPITALS = re.compile(r"(?<=[ =/])(?:(?:YOUR|MY)(?:[_-][A-Z]+)+|(?:[A-Z]+[_-])+NAME|NAMESPACE)(?![\w=:-])")
_IN_KUBECTL = re.compile(r"\b(kubectl|oc) (?!.*( -- |[|;<>)]| set env | --from-literal))")
_VARIABLE = re.compile(r"\$(?:\{[#!]?)?([A-Za-z_]\w*)")
_MAY_BE_EMPTY = re.compile(r"""\$\{(\w+):?[-+=]|(?:\[|\btest)\s+(?:!\s+)?-[zn]\s+"?\$\{?(\w+)""")
_OF_THE_SHELL = re.compile(
    r"_|HOME|PATH|(OLD)?PWD|USER|LOGNAME|SHELL|TERM|LANG|TMPDIR|HOSTNAME|E?UID|PPID|IFS|S?RANDOM|SECONDS|LINENO"
    r"|REPLY|MAPFILE|OPT(ARG|IND)|PIPESTATUS|FUNCNAME|EPOCH\w+|(OS|HOST|MACH)TYPE|BASH\w*|COLUMNS|LINES|SHLVL"
    r"|EDITOR|PAGER|KUBECONFIG|PROMETHEUS_URL|(?i:(https?|no)_proxy)"
)
_FILLER = re.compile(
    r"the|a|an|your|my|this|of|from|in|for|name|value|label|alerts?|alerting|affected|failing|failed|problem"
)
_SHORT = {
    "ns": "namespace", "po": "pod", "deploy": "deployment", "sts": "statefulset", "ds": "daemonset",
    "job": "job_name", "svc": "service", "pvc": "persistentvolumeclaim", "pv": "persistentvolume",
    "hpa": "horizontalpodautoscaler", "pdb": "poddisruptionbudget", "quota": "resourcequota",
}  # fmt: skip
_LABEL_OF_KIND = {label: label for label in ("node", *_SHORT.values())} | _SHORT
_LONGEST_LINE = 300


@dataclass(frozen=True)
class Placeholder:
    text: str
    start: int
    name: str  # As --set spells it.
    labels: tuple[str, ...]  # Those that it may mean, the likeliest first.
    variable: str | None = None  # A variable is given a value. Any other placeholder is replaced.


def key(name: str) -> str:
    """`Pod name`, `pod-name` and `POD_NAME` are one."""
    return re.sub(r"[^\w]+", "_", name.strip(" \t\"')")).lower()


def meanings(name: str, before: str = "") -> tuple[str, ...]:
    """`before` is the command up to it, which tells what a bare `$NAME` is the name of."""
    words = key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).split("_")
    if words == ["name"]:
        spelt = [form for word in re.split(r"[\s/]", before) for form in (word, word.removesuffix("s"))]
        return (*[_LABEL_OF_KIND[form] for form in spelt if form in _LABEL_OF_KIND][-1:], "name")
    if re.fullmatch("pod (of|from|in) (the )?(job|deployment|statefulset|daemonset)", " ".join(words)):
        return ("pod",)
    core = [word for word in words if not _FILLER.fullmatch(word)]
    joined = "".join(core).removesuffix("name")
    # The label `job` is Prometheus's own. A Job's name is in `job_name`.
    kind = None if "label" in words and joined == "job" else _LABEL_OF_KIND.get(joined)
    found = (kind, key(name), "_".join(core), joined)
    return tuple(dict.fromkeys(filter(None, found)))


def placeholders_in(script: str) -> list[Placeholder]:
    """In order. Variables that the script sets are among them."""
    # An apostrophe in a placeholder begins no quotation.
    masked = _ANYWHERE.sub(lambda found: "%" * len(found[0]), script)
    marks = shell.quoting(masked)
    found = [*_written(script, masked, marks), *_variables(masked, marks)]
    return sorted(found, key=lambda one: one.start)


def _written(script: str, masked: str, marks: str) -> Iterator[Placeholder]:
    for found in _ANYWHERE.finditer(script):
        before, name = _line_before(script, found), found[1] or found[3]
        if marks[found.start()] != shell.COMMENT and not before.lstrip().startswith("#"):
            labels = (key(name),) if found[2] else meanings(name, before)
            yield Placeholder(found[0], found.start(), key(name), labels)
    replaced = re.findall(r"-I\s*(\S+)", script)  # By xargs.
    for found in _BRACKETED.finditer(masked):
        before, name = _line_before(script, found), found[1] or found[2]
        if _is_for_the_reader(found, before, marks[found.start()]) and found[0] not in replaced:
            yield Placeholder(found[0], found.start(), key(name), meanings(name, before))
    for found in _CAPITALS.finditer(_BRACKETED.sub(lambda one: "%" * len(one[0]), masked)):
        before = _line_before(masked, found)
        if marks[found.start()] == shell.BARE and _IN_KUBECTL.search(before) and found[0] not in replaced:
            yield Placeholder(found[0], found.start(), key(found[0]), meanings(found[0]))


def _is_for_the_reader(found: re.Match[str], before: str, mark: str) -> bool:
    """`found` is in square brackets or braces."""
    squared = found[1] or ""
    names_object = bool(squared) and meanings(squared, before)[0] in _LABEL_OF_KIND.values()
    if mark == shell.BARE:
        is_glob = squared.isalpha() and squared.islower() and not names_object
        return not is_glob and not re.search(r"(jsonpath=|\b(jq|awk|grep|tr|sed) )[^|;]*$", before)
    is_whole_string = before.endswith(('"', "'")) and found.string.startswith(('"', "'", "\\"), found.end())
    return mark != shell.COMMENT and is_whole_string and names_object and squared.isupper()


def _variables(script: str, marks: str) -> Iterator[Placeholder]:
    may_be_empty = {name for names in _MAY_BE_EMPTY.findall(script) for name in names}
    for found in _VARIABLE.finditer(script):
        name, is_expanded = found[1], marks[found.start()] in (shell.BARE, shell.EXPANDED)
        if is_expanded and name not in may_be_empty and not _OF_THE_SHELL.fullmatch(name):
            labels = meanings(name, _line_before(script, found))
            yield Placeholder(f"${name}", found.start(), key(name), labels, name)


def _line_before(script: str, found: re.Match[str]) -> str:
    return script[max(0, found.start() - _LONGEST_LINE) : found.start()].rpartition("\n")[2]
