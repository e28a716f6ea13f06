"""Finds credentials by their own format: in URLs, as keys and hashes, and as the tokens of known services."""

import re
from collections.abc import Iterator
from functools import cache

from kingfisher_sdk import Rules, Scanner

from kubedrill.capture.credentials import Span
from kubedrill.capture.credentials.names import Suspicion
from kubedrill.capture.credentials.values import judged

# The scanner passes over these when they are cut short, or when the other half of a pair is missing.
_PREFIXES = ["AKIA", "ASIA", "AIza", "github_pat_", "glpat-", "sk_live_", "rk_live_", "sk-"]
_PREFIXES += [f"gh{letter}_" for letter in "pousr"] + [f"xox{letter}-" for letter in "abeoprs"]
_IN_URLS, _KEY = "passwords in URLs", r"[A-Z ]*PRIVATE KEY"
_FORMATS = [
    (cue, kind, re.compile(pattern))
    for cue, kind, pattern in (
        ("@", _IN_URLS, r"""://[^\s/:"']*+:((?!\d+[/?,])[^\s@"']+(?:@[^\s@"',]+)*)@"""),
        (
            "@",
            _IN_URLS,
            r"://((?![A-Za-z]+@)[\w-]{16,})@|:([^\s:]+)@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/([^\s@]+)@",
        ),
        ("bearer ", "tokens", r"(?i)\bbearer +((?![a-z]{1,15}\b|[a-z_]+=\w)[\w.~+/=-]{8,})"),
        ("cookie:", "named credentials", r"""(?i)cookie: *([^\r\n"']+)"""),
        ("eyj", "tokens", r"(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
        ("/bot", "tokens", r"/bot(\d+:[\w-]{30,})"),  # Telegram's.
        ("hooks.slack.com", "tokens", r"hooks\.slack\.com/\w+/([\w/]+)"),
        *((prefix.lower(), "tokens", rf"(?<![\w-])({prefix}[\w-]{{16,}})") for prefix in _PREFIXES),
        ("$", "password hashes", r"(\$(?:apr1|2[abxy]|[156y]|argon2\w+)\$[\w./$=,+]{20,})"),
        ("md5", "password hashes", r"\b(md5[\da-f]{32})\b"),
        ("scram-sha-256$", "password hashes", r"(SCRAM-SHA-256\$[\w+/=:$]{20,})"),
        ("private key", "private keys", rf"(?s)(-----BEGIN {_KEY}.*?(?:-----END [A-Z ]+-----|\Z))"),
    )
]
# The scanner's rules are for source code, and expect a space or a quote after a token.
_SPACED = bytes.maketrans(b",()[]{}<>&", b" " * 10)
# These take in a host or a user, which may be evidence, or a trace's ID that follows a vendor's name.
_TOO_WIDE, _NO_TOKEN = re.compile("curl|generic"), re.compile(r"://|^[\da-f]+$")

CUES = [cue for cue, _, _ in _FORMATS]


def known_formats(text: str, cues: set[str]) -> Iterator[tuple[Span, str]]:
    for cue, kind, pattern in _FORMATS:
        for match in pattern.finditer(text) if cue in cues else ():
            yield from ((span, kind) for span in judged(match, Suspicion.PASSWORD))


def tokens_in(text: str) -> set[str]:
    """By Kingfisher's rules. It only reads the text: no token is tried on its service."""
    found = _scanner().scan(text.encode(errors="replace").replace(b"\\n", b"\n").translate(_SPACED))
    return {
        one.secret
        for one in found
        if one.visible and not _TOO_WIDE.search(one.rule_id) and not _NO_TOKEN.search(one.secret)
    }


@cache
def _scanner() -> Scanner:
    return Scanner(Rules(), base64=False)
