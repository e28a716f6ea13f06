"""What a credential looks like: by the name that it goes by, by where it stands, or by its own shape."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CREDENTIAL = re.compile(
    r"(password|passwd|passphrase|secret|token|credential|authorization|cookie|requirepass|masterauth)\b"
    r"|\b(passwords|secrets|credentials|cookies|creds)\b|\b(pass|pwd|pw|auth|sig|signature|salt)$"
    r"|(api|access|account|private|secret|signing|encryption|license|master|client|tls|ssh) ?keys?\b"
)
# A name that ends so is about a credential, and its value is often the very evidence.
_ABOUT = re.compile(
    r"\b(name|ref|file|path|dir|url|uri|host|port|addr|address|endpoint|service|namespace|type|mode|method"
    r"|ttl|timeout|seconds|ms|minutes|expiry|lifetime|length|size|count|limit|enabled|required|version"
    r"|issuer|audience|user|username|env)$"
)
_NO_VALUE = re.compile(
    r"|(?i:true|false|null|none|yes|no|on|off|enabled|disabled)|\$\(\w+\)|\$\{\w+\}|\$[A-Z_]+|\*+"
)

_QUOTED = r"""\\"(.*?)\\"|"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'"""
_BARE = r"""([^\s"'{\[]\S*?)(?=[&;,][\w.-]+=|\\?["'](?!\w)|[,;)}\]]*+(?:\s|$))"""
_VALUE = re.compile(rf"(?i:(?:bearer|basic|token) +)?(?:{_QUOTED}|[|>][-+]?\r?\n +(.+)|{_BARE})")
_LINE = re.compile(
    r"""([^\s"'{\[|>](?:(?! #|[ &;,][\w.-]+[=:])[^\r\n])*?)[ \t]*(?: #.*)?\r?$""", re.MULTILINE
)
_NAMED = re.compile(
    r"""\bname\\?["']?: *\\?["']?([\w.-]++)\\?["']?,?\s+\\?["']?value\\?["']?: *"""
    r"""|(?<![\w.-])([\w.-]++)(?:\\?["']?[ \t]*(?:=>|=|:(?=[\s"'\\]))|["']:)[ \t]*"""
    # With no space after the colon, it is more often a host and its port, or an image and its tag.
    r"|(?<![\w./@-])((?i:password|token|secret)):(?!\d{1,5}\b)"
    r"|(?<![\w-])--?([\w-]++) +(?!-)|\b(requirepass|masterauth) +|\b((?i:password)) +(?=')"
)
# Most lines of a log have none of these, and are then spared the slow search for names.
_NAME_CUES = ("pass", "pw", "secret", "token", "cred", "auth", "cookie", "sig", "salt", "key")
_CUES = re.compile("|".join(_NAME_CUES))
_BRANDS = ["AKIA", "ASIA", "AIza", "github_pat_", "glpat-", "sk_live_", "rk_live_"]
_BRANDS += [f"gh{letter}_" for letter in "pousr"] + [f"xox{letter}-" for letter in ascii_lowercase]
_SHAPES = [
    (cue, kind, re.compile(pattern))
    for cue, kind, pattern in (
        ("@", "passwords in URLs", r"""://[^\s/:@"']*+:((?!\d+[/?,])[^\s@"']+(?:@[^\s@"',]+)*)@"""),
        ("@", "passwords in URLs", r"://([\w-]{16,})@|:([^\s:]+)@(?:tcp|unix)\("),
        ("bearer ", "tokens", r"(?i)\bbearer +((?![a-z]{1,15}\b)[\w.~+/=-]{8,})"),
        ("cookie:", "named credentials", r"""(?i)cookie: *([^\r\n"']+)"""),
        ("</", "named credentials", r"(?i)<\w*(?:password|secret|token|apikey)>([^<]+)</"),
        ("eyj", "tokens", r"(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
        ("hooks.slack.com", "tokens", r"hooks\.slack\.com/\w+/([\w/]+)"),
        ("", "tokens", rf"\b((?:{'|'.join(_BRANDS)})[\w-]{{16,}})"),
        ("sk-", "tokens", r"(?<![\w-])(sk-[\w-]{20,})"),
        (
            "private key",
            "private keys",
            r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]+-----|\Z))",
        ),
    )
]

# A text that has none of these, in any letter case, holds nothing that the rules here could find.
SIGNS = {cue.lower() for cue in (*_NAME_CUES, *_BRANDS, *(shape[0] for shape in _SHAPES)) if cue}


class Find(NamedTuple):
    start: int
    end: int
    kind: str


@lru_cache(maxsize=10_000)
def names_a_credential(name: str) -> bool:
    """`DB_PASSWORD`, `apiKey` and `STRIPE_KEY` do. `PASSWORD_FILE`, `secretName` and `topologyKey` do not."""
    words = " ".join(_WORDS.findall(name)).lower()
    return name.endswith("_KEY") or bool(_CREDENTIAL.search(words) and not _ABOUT.search(words))


def is_a_value(text: str) -> bool:
    """Rather than a switch, a gap, or a reference to a variable."""
    return not _NO_VALUE.fullmatch(text)


def credentials_in(text: str) -> Iterator[Find]:
    folded = text.lower()
    for cue, kind, pattern in _SHAPES:
        for match in pattern.finditer(text) if cue in folded else ():
            yield from _caught(match, kind)
    for named in _NAMED.finditer(text) if _CUES.search(folded) else ():
        if names_a_credential(named[named.lastindex or 0]):
            # On a line of its own, as in a file of settings, a value may have spaces.
            lead = text[max(0, named.start() - 80) : named.start()].rpartition("\n")[2]
            whole = None if lead.strip() or named[2] is None else _LINE.match(text, named.end())
            if value := whole or _VALUE.match(text, named.end()):
                yield from _caught(value, "named credentials")


def _caught(match: re.Match[str], kind: str) -> Iterator[Find]:
    group = match.lastindex or 0
    if is_a_value(match[group]):
        yield Find(*match.span(group), kind)
