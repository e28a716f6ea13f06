"""Clean: the snapshot holds nothing of the machinery, of other incidents, or of any Secret's value."""

import base64
import json
import re
from collections.abc import Iterable
from pathlib import Path

from kubedrill.apps.profile import profile_of
from kubedrill.formats.documents import Json
from kubedrill.formats.incident import Part
from kubedrill.formats.plan import Plan
from kubedrill.formats.snapshot import MACHINERY_WORDS

# Shorter values, such as a user's name, turn up in honest text.
_SHORTEST_SECRET = 8
# A certificate is random letters, which now and then spell a word.
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\\n]*-----END CERTIFICATE-----")


def exempt_text(plan: Plan) -> str:
    """A team's manifests may have any word in them, and a Secret of theirs may hold a mere name."""
    objects = [] if profile_of(plan).trusted else [change.after for change in plan.baseline if change.after]
    return json.dumps([item["metadata"] if item["kind"] == "Secret" else item for item in objects]).lower()


def clean(
    snapshot: Path,
    *,
    scenario: str,
    seed: int,
    neighbours: Iterable[str],
    objects: Iterable[Json],
    exempt: str = "",
) -> Part:
    """`objects` are as the cluster gave them, with the Secrets' values."""
    forbidden = {f"the word {word}": [word] for word in MACHINERY_WORDS}
    forbidden["the scenario's name"] = [scenario.replace("-", space) for space in ("-", "_", " ", "")]
    forbidden |= {f"another incident's namespace, {name}": [name] for name in neighbours}
    for secret in (item for item in objects if item["kind"] == "Secret"):
        for encoded in secret.get("data", {}).values():
            value = base64.b64decode(encoded).decode(errors="replace")
            if len(value) >= _SHORTEST_SECRET:
                spellings = forbidden.setdefault(f"a value of Secret {secret['metadata']['name']}", [])
                spellings += [value.lower(), encoded.lower()]
    # A bare small number is everywhere, so it counts only where it is called a seed.
    the_seed = re.compile(rf"seed[\W_]{{0,4}}{seed}\b" + (rf"|[a-z]-{seed}\b" if seed >= 10_000 else ""))

    files = sorted(path for path in snapshot.rglob("*") if path.is_file())
    leaks = []
    for path in files:
        name = path.relative_to(snapshot).as_posix()
        text = f"{name}\n{_CERTIFICATE.sub('', path.read_text(encoding='utf-8'))}".lower()
        leaks += [
            f"{name} holds {what}"
            for what, spellings in forbidden.items()
            if any(s in text and s not in exempt for s in spellings)
        ]
        if the_seed.search(text):
            leaks.append(f"{name} holds the seed")
    return Part(
        name="clean",
        passed=not leaks,
        finding="; ".join(leaks[:3]) or f"{len(files)} files hold nothing of the machinery",
        observations={"files": len(files), "searched_for": [*forbidden, "the seed"], "leaks": leaks},
    )
