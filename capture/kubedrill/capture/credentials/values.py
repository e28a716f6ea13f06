"""Whether a value could be a credential, going by its looks."""

import re
from collections.abc import Iterator

from kubedrill.capture.credentials import Span
from kubedrill.capture.credentials.names import Suspicion

# A switch, a method of logging in, a mask, or a reference to a variable.
_NO_VALUE = re.compile(
    r"(?i:true|false|null|nil|none|undefined|yes|no|on|off|enabled|disabled|required|optional|latest"
    r"|basic|bearer|digest|ldap|oidc|oauth2?|jwt|saml|\W?(redacted|filtered|hidden|masked|nil|none|empty)\W?)"
    r"|\W*|<redacted:\w+>|\$\([^()]+\)|\$\{[\w.]+\}|\$[A-Z_][A-Z_\d]*|\$[a-z]+_[a-z_]+|\$?\{\{.*\}\}|%[sv]"
)
_LOCATION = re.compile(
    r"[a-z][a-z\d+]*://[^\s@]*|(~|\.\.?|\$\{?\w+\}?|file:|classpath:)?(/[\w.@-]+)+/?|[a-z_-]+(/[a-z_-]+){2,}"
    r"|[\w./-]+\.(json|pem|key|crt|p12|pfx|jks|txt|ya?ml|conf)"
)
_UUID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_AMOUNT = re.compile(r"-?\d{1,5}|[\d.]+(ms|[smhd])|v?\d+(\.\d+)+|v\d+")
_ORDINARY = re.compile(
    r"[\d\W_TZ]+|[\d.]+[a-zA-Z]{1,3}|0x[\da-f]{1,16}\??"  # Numbers, times, addresses and amounts.
    r"|(?i:(sha|aes|rsa|[hrep]s|x|ed|argon|base|utf|pkcs|tlsv?)[\d.-]+(id)?)"
    r"|[a-z][a-z\d]{0,14}([-./:_]([a-z\d]{1,10}|[a-z]+))+"  # Of pods, hosts and images.
)
_PART = re.compile(r"[A-Za-z\d]{8,}")
_SEGMENT = re.compile(r"[\w-]{16,}")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORD = re.compile(
    r"(?i)(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,}|https?|ssl|tls|jwt|sql|xml|jdbc|grpc|pbkdf"
)
_MIXED = re.compile(r"(?=.*[A-Za-z]).*?[\d!#$%^*+]")
_SHORTEST_UNUSUAL, _SHORTEST_RANDOM = 6, 12


def is_credential(value: str, suspicion: Suspicion) -> bool:
    value = value.strip()
    if not suspicion or _NO_VALUE.fullmatch(value):
        return False
    if is_location(value):
        return suspicion >= Suspicion.TOKEN and bool(random_segments(value, 0, len(value)))
    if suspicion >= Suspicion.TOKEN:
        return suspicion == Suspicion.PASSWORD or not _AMOUNT.fullmatch(value)
    if _UUID.fullmatch(value):  # Most are the IDs of requests and the like.
        return suspicion == Suspicion.UNUSUAL
    if len(value.split()) > 1 or _ORDINARY.fullmatch(value):
        return False
    if suspicion == Suspicion.UNUSUAL and len(value) >= _SHORTEST_UNUSUAL and _MIXED.match(value):
        return True
    return looks_random(value)


def judged(match: re.Match[str], suspicion: Suspicion) -> Iterator[Span]:
    """Where its last group is, if that could be a credential."""
    if is_credential(match[group := match.lastindex or 0], suspicion):
        yield match.span(group)


def is_location(value: str) -> bool:
    """A path, or a URL with no user. Base64 can begin with a slash too, but has no words."""
    if not _LOCATION.fullmatch(value):
        return False
    return "." in value or "://" in value or not _is_wordless(value) or value.islower()


def random_segments(text: str, start: int, end: int) -> list[Span]:
    """Of a path or a URL."""
    return [one.span() for one in _SEGMENT.finditer(text, start, end) if looks_random(one[0])]


def looks_random(value: str) -> bool:
    value = _UUID.sub("", value)
    if len(value) < _SHORTEST_RANDOM or _ORDINARY.fullmatch(value):
        return False
    long_parts = (part for part in _PART.findall(value) if len(part) >= _SHORTEST_RANDOM)
    mixed_case = value not in (value.lower(), value.upper())
    return any(map(_is_wordless, long_parts)) or (mixed_case and _is_wordless(value))


def _is_wordless(text: str) -> bool:
    """Names are mostly words that can be pronounced, with few rare letters and few numbers between them."""
    runs = _RUN.findall(text)
    numbers, size = sum(map(str.isdecimal, runs)), sum(map(len, runs))
    if numbers == len(runs):
        return False
    if sum(map(text.lower().count, "jqxz")) > max(2, size / 12):
        return True
    in_words = sum(len(run) for run in runs if _WORD.fullmatch(run))
    return in_words < size * (0.6 if numbers < 2 else 0.8) or size < 2.6 * len(runs)
