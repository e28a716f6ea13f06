"""Plants made-up credentials in exports, and counts both errors of redaction: `python -m` prints them."""

import base64
import json
import random
import re
import string
import sys
import tempfile
import uuid
from pathlib import Path

from kubedrill import api
from tests.support import CHECKOUT, rows
from tests.support.exports import every_byte

DATA = CHECKOUT / "tests/data/credentials"
_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "alnum": _ALNUM,
    "base32": string.ascii_uppercase + "234567",
    "base64": _ALNUM + "+/",
    "bech32": "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L",
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase + string.digits,
    "urlsafe": _ALNUM + "-_",
}
_PIECE = 8  # A credential counts as left in clear if this many of its characters in a row are.


def draw(rng, kind, length="0"):
    def word():
        return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))

    def encoded(fields):
        return base64.urlsafe_b64encode(json.dumps(fields).encode()).decode().rstrip("=")

    match kind:
        case "word":
            return word()
        case "phrase":
            return f"{word()} {word()} {word()}"
        case "human":
            return f"{word().title()}{rng.randrange(1, 2030)}{rng.choice(['', '!'])}"
        case "symbols":
            return rng.choice("#%*^!").join(draw(rng, "alnum", 6) for _ in range(3))
        case "uuid":
            return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        case "jwt":
            return f"{encoded({'alg': 'HS256'})}.{encoded({'sub': word()})}.{draw(rng, 'urlsafe', 43)}"
    return "".join(rng.choices(_ALPHABETS[kind], k=int(length)))


def left_in_clear(folder, seed, data=DATA):
    """How many were planted, and the line of each that shows. The parts of one token count as one."""
    rng, planted = random.Random(seed), []

    def plant(slots):
        parts = []

        def fill(slot):
            parts.append(draw(rng, *slot[1].split()))
            return parts[-1]

        filled = re.sub(r"<<([\w ]+)>>", fill, slots[0])
        planted.append((slots.string.strip(), parts))
        return filled

    def filled(name):
        return [re.sub(r"<<[\w ]+>>(?:[-_./$B]+<<[\w ]+>>)*", plant, line) for line in _lines(data / name)]

    shown = every_byte(_captured(folder, filled("planted.txt"), filled("planted.yaml")))
    return len(planted), [line for line, parts in planted if any(_shows(part, shown) for part in parts)]


def hidden_wrongly(folder, data=DATA):
    """How many harmless lines and objects there are, and those in which something was hidden."""
    out = _captured(folder, _lines(data / "harmless.txt"), _lines(data / "harmless.yaml"))
    shown = [
        row["Body"] + row["LogAttributes"] for source in ("logs", "objects") for row in rows(out, source)
    ]
    return len(shown), [one for one in shown if "<redacted:" in one]


def _lines(path):
    return [line for line in path.read_text().splitlines() if not line.startswith("# ")]


def _shows(value, shown):
    return any(value[at : at + _PIECE] in shown for at in range(len(value) - _PIECE + 1))


def _captured(folder, lines, manifests):
    (folder / "app.log").write_text("".join(f"2025-03-01T14:10:00Z {line}\n" for line in lines))
    (folder / "all.yaml").write_text("\n".join(manifests))
    files = {"logs": folder / "app.log", "after": folder / "all.yaml", "out": folder / "out"}
    api.capture("shop", start="2025-03-01T14:00Z", end="2025-03-01T14:30Z", **files)
    return folder / "out"


def main(seeds):
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as folder:
            count, left = left_in_clear(Path(folder), seed)
        print(f"seed {seed}: {len(left)} of {count} credentials left in clear", *left, sep="\n  ")
    with tempfile.TemporaryDirectory() as folder:
        count, hidden = hidden_wrongly(Path(folder))
    print(f"{len(hidden)} of {count} harmless lines and objects changed", *hidden, sep="\n  ")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
