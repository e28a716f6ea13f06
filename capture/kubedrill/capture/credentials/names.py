"""What a name, such as that of a variable, a field or an option, says of the value that goes with it."""

import re
from enum import IntEnum
from functools import lru_cache


class Suspicion(IntEnum):
    """Which values to hide. Each level hides what those below it do."""

    NONE = 0
    RANDOM = 1  # Those that look randomly drawn.
    UNUSUAL = 2  # Those that are not words, names or numbers.
    TOKEN = 3  # Words too.
    PASSWORD = 4  # Short numbers too.


# Every name that raises suspicion has one of these, in some letter case.
CUES: tuple[str, ...] = ("pass", "pw", "secret", "token", "cred", "auth", "cookie", "sig", "salt", "key")
CUES += ("session", "hook", "hmac", "jwt", "bearer", "otp", "crypt")

_CUE = re.compile("|".join(CUES))
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# The value of such a name is no credential, however random it looks.
_IDENTIFIER = re.compile(
    r"\b(name|ref|namespace|pod|node|image|tag|commit|revision|version|request|trace|span|order|uid|uuid|user"
    r"|username|digest|sha|checksum|fingerprint|pattern|error|exception|(?<!secret )(?<!session )id)s?$"
    r"|^checksum\b|\b(idempotency|cache|partition|foreign|public|topology|sort|object) ?keys?$"
    r"|^(proxy|fastcgi|uwsgi|scgi|grpc) pass$"
)
# Such a name is about a credential, and its value is often the very evidence.
_ABOUT = re.compile(
    r"\b(from|file|filename|path|dir|location|url|uri|host|hostname|domain|region|port|addr|address|endpoint"
    r"|service|server|type|kind|mode|method|provider|policy|class|format|algorithm|encoder|encoding|samesite"
    r"|scope|role|stdin|env|field|selector|ttl|timeout|interval|duration|age|time|at|seconds|ms|minutes|hours"
    r"|days|expiry|expiration|expires|lifetime|length|size|count|total|limit|bucket|enabled|required|issuer"
    r"|audience|email|failure|reason|status|message|description)s?$"
    r"|^(max|min|num|count|enable|disable|use|skip|no)\b|\bpassword encryption$"
    r"|\b(existing\b.*|pull|tls|kubernetes io auth) secrets?$|\b(prompt|completion|input|output) tokens$"
)
_PATTERNS = {
    Suspicion.PASSWORD: r"(password|passwd|passphrase)s?\b(?! keys?$)|\bmasterauth\b|\bpwd?$"
    r"|(\w |require|store|key|pg|db|admin|root|user)pass$",
    Suspicion.TOKEN: r"(secret|token|credentials?|creds|authorization|cookies?)\b"
    r"|\b(pass|auth|sig|signature|salt)$"
    r"|(api|access|account|private|secret|signing|encryption|license|master|client|shared|tls|ssh) ?keys?\b",
    Suspicion.UNUSUAL: r"\b(secrets|tokens|pass|pwd|bearer|password keys?)\b",
    Suspicion.RANDOM: r"\b(keys?|auths?|hmac|jwt|t?otp|(en|de)crypt|(web)?hooks?)\b|session ?(id)?$",
}
_LEVELS = {level: re.compile(pattern) for level, pattern in _PATTERNS.items()}


@lru_cache(maxsize=10_000)
def suspicion_of(name: str, outer: Suspicion = Suspicion.NONE) -> Suspicion:
    """`outer` is that of the map that holds the name. In `secrets.db`, the map is `secrets`."""
    if not (outer or _CUE.search(name.lower())) or names_an_identifier(name):
        return Suspicion.NONE
    before, _, last = name.rpartition("/")[2].rpartition(".")
    if _words(last) in ("key", "keys"):  # As in `api.key`.
        last = f"{before.rpartition('.')[2]} {last}"
    outer = max(outer, suspicion_of(before[-100:]))
    words = _words(last)
    if words not in ("", "value") and (outer < Suspicion.PASSWORD or words == "key"):
        outer = min(outer, Suspicion.UNUSUAL)
    own = next((level for level, pattern in _LEVELS.items() if pattern.search(words)), Suspicion.NONE)
    highest = max(own, outer, Suspicion.TOKEN if name.endswith("_KEY") else Suspicion.NONE)
    if _ABOUT.search(_words(name)):
        return Suspicion.RANDOM if highest > Suspicion.RANDOM else Suspicion.NONE
    return highest


@lru_cache(maxsize=10_000)
def names_an_identifier(name: str) -> bool:
    """`secretName`, `topologyKey` and `trace_id` do."""
    return bool(_IDENTIFIER.search(_words(name)))


def _words(name: str) -> str:
    return " ".join(_WORDS.findall(name)).lower()
