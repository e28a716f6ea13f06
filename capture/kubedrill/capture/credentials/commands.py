"""Finds the passwords that common programs and protocols take with no telling name beside them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from kubedrill.capture.credentials import Span
from kubedrill.capture.credentials.names import Suspicion
from kubedrill.capture.credentials.values import judged

# Between two arguments, whether a shell has them or they are a printed list.
_GAP = r"""(?:["']?(?:,?(?:[ \t]|\\\n)++|,))"""
_ARGUMENT = r"[^\s|;&,]++"
_VALUE = r"""(?:'([^'\n]+)'|"([^"\n]+)"|(?!-)(\$\(\w+\)|\$\{\w+\}|[^\s"']+?(?=[,;)\]]*+(?:[\s"']|$))))"""
_AFTER_USER = r"""["']?[^\s:"']*["']?:"""


def _option(flag: str) -> str:
    return rf"""(?:{_GAP}{_ARGUMENT}){{0,20}}?{_GAP}["']?(?:{flag})"""


def _after(count: int) -> str:
    """So many arguments."""
    return rf"""(?:{_GAP}{_ARGUMENT}){{{count}}}{_GAP}"""


# A cue, and what leads from it to the password.
_LEADS = [
    ("mysql", rf"\w*{_option('-p')}"),
    ("mariadb", rf"[\w-]*{_option('-p')}"),
    ("redis-", rf"(?:cli|benchmark){_option('-a')}{_GAP}"),
    ("valkey-", rf"(?:cli|benchmark){_option('-a')}{_GAP}"),
    ("curl", rf"{_option('-[a-zA-Z]*[uU]|--(?:proxy-)?user')}{_GAP}?{_AFTER_USER}"),
    ("--user", rf"[= ]{_AFTER_USER}(?!\d+\b)"),
    ("smbclient", rf"{_option('-U')}{_GAP}?[^\s%]+%"),
    ("auth-pass", rf"(?<=sentinel auth-pass){_after(1)}"),
    ("sshpass", rf"""{_GAP}["']?-p{_GAP}?"""),
    ("login", rf"{_option('-p')}{_GAP}"),
    ("mongo", rf"(?:sh|dump|restore|export|import)?{_option('-p')}{_GAP}(?!\d+\b)"),
    ("cqlsh", rf"{_option('-p')}{_GAP}"),
    ("sqlcmd", rf"{_option('-P')}{_GAP}?"),
    ("mosquitto_", rf"[ps]ub{_option('-P')}{_GAP}"),
    ("ldap", rf"(?:search|add|modify|delete|whoami|passwd){_option('-w')}{_GAP}"),
    ("add_user", _after(1)),
    ("change_password", _after(1)),
    ("htpasswd", rf"""{_GAP}["']?-(?=\w*b)(?:\w*n\w*{_after(1)}|\w+{_after(2)})"""),
    ("alias set", _after(3)),
    ("vault login", rf"{_GAP}(?!\w+=)"),
    ("machine ", r"\S+\s+login \S+\s+password "),  # .netrc
    ("identified ", r"(?i:(?:with \w+ )?(?:by|as) (?:password )?(?=['\"]|\S+;))"),  # SQL
    (" >", r"(?<=on >)"),  # Redis's ACLs
]
# Each is compiled when its cue first shows, since most never do.
_PATTERNS = [(cue, rf"(?i:{re.escape(cue)}){lead}{_VALUE}") for cue, lead in _LEADS]
_PATTERNS += [
    ("--password-stdin", rf"echo (?:-n )?{_VALUE} *\|[^|\n]{{0,200}}--password-stdin"),
    ("chpasswd", rf"""echo {_AFTER_USER}{_VALUE}["']? *\| *chpasswd"""),
]

CUES = [cue for cue, _ in _PATTERNS]


def passwords_in_commands(text: str, cues: set[str]) -> Iterator[Span]:
    for cue, pattern in _PATTERNS:
        for match in re.finditer(pattern, text) if cue in cues else ():
            yield from judged(match, Suspicion.PASSWORD)


def passwords_by_argument(arguments: Sequence[object]) -> dict[int, Span]:
    """For a command that is a list: where each password is within its argument."""
    words = [one for one in arguments if isinstance(one, str)]
    if len(words) < max(2, len(arguments)):
        return {}
    line, starts = " ".join(words), list(accumulate((len(word) + 1 for word in words), initial=0))
    found = {}
    for start, _ in passwords_in_commands(line, {cue for cue in CUES if cue in line}):
        number = bisect_right(starts, start) - 1
        if " " not in line[starts[number] : start]:  # Otherwise it is a script, and is searched as a text.
            found[number] = start - starts[number], len(words[number])
    return found
