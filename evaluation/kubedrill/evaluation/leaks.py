"""Clean: the snapshot holds nothing of the machinery, of other incidents, or of any Secret's value."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kubedrill.apps.profile import profile_of
from kubedrill.evaluation.phrases import Phrase, Text
from kubedrill.formats.documents import Json
from kubedrill.formats.incident import Part
from kubedrill.formats.paths import is_desktop_file
from kubedrill.formats.plan import Plan

# Shorter values, such as a user's name, turn up in honest text.
_SHORTEST_SECRET = 8
# Such as `postgres`, `production`, `10485760` or `127.0.0.1`.
_COMMON_VALUE = re.compile(r"[A-Za-z][a-z]{0,13}|[\d.:]{1,15}")
_AS_PASSWORD = r"(?:pass(?:word|wd)?[\\\"']*[=:] ?[\\\"']*|://[\w.-]*:)$"
_PUBLIC_VALUE = re.compile(r"(?:\s*-----BEGIN CERTIFICATE-----[\w+/=\s]*-----END CERTIFICATE-----)+\s*")

# No application has a reason to say these.
_TOOLS = {
    "the word kubedrill": Phrase("kubedrill", anywhere=True),
    "the word chaos": Phrase("chaos", after="toolkit|lib", anywhere=True),
    "the word kopf": Phrase("kopf", after=r"\.zalando\.org|\.dev/", anywhere=True),
}
# Any application may say these. A service mesh's or cert-manager's annotations are on many clusters.
_WORDS = {
    "the word chaos": Phrase("chaos", stem=True),
    "the word kopf": Phrase("kopf"),
    "the word inject": Phrase("inject", stem=True, not_before=r"(?:(?:dependency|sql|sidecar).?|\.io/)$"),
    "the word decoy": Phrase("decoy", stem=True),
}

type _Sought = list[tuple[str, Phrase]]


def clean(
    snapshot: Path,
    *,
    scenario: str,
    seed: int,
    neighbours: Iterable[str],
    objects: Iterable[Json],
    plan: Plan | None = None,
) -> Part:
    """`objects` are as the cluster gave them, with the Secrets' values. With no plan, it is of the shop."""
    team = plan if plan and not profile_of(plan).trusted else None
    ordinary = [*_WORDS.items(), *_names_of_the_draw(scenario, seed)]
    sought = [
        *_TOOLS.items(),
        *((f"another incident's namespace, {name}", Phrase(name)) for name in neighbours),
        *_secret_values(objects, common_words=team is not None),
    ]
    sought = _for_team(team, sought, ordinary) if team else [*sought, *ordinary]
    sought = list(dict.fromkeys(sought))  # A Secret is here once for each time that it was seen.

    files = sorted(path for path in snapshot.rglob("*") if path.is_file() and not is_desktop_file(path))
    leaks = []
    for path in files:
        name = path.relative_to(snapshot).as_posix()
        text = Text(name.encode(errors="replace") + b"\n" + path.read_bytes())
        found = dict.fromkeys(what for what, phrase in sought if text.holds(phrase))
        leaks += [f"{name} holds {what}" for what in found]
    return Part(
        name="clean",
        passed=not leaks,
        finding="; ".join(leaks[:3]) or f"{len(files)} files hold nothing of the machinery",
        observations={"files": len(files), "searched_for": list(dict(sought)), "leaks": leaks},
    )


def _for_team(plan: Plan, sought: _Sought, ordinary: _Sought) -> _Sought:
    """A team's manifests and programs may say anything. An ordinary word leaks only if a change brings it."""
    objects = [change.after for change in plan.baseline if change.after]
    theirs = _text([item["metadata"] if item["kind"] == "Secret" else item for item in objects])
    ours = _text([[one.after, one.manager] for part in plan.changes_by_role().values() for one in part])
    brought = [(what, phrase) for what, phrase in ordinary if ours.holds(phrase)]
    return [(what, one) for what, one in (*sought, *brought) if not theirs.holds(one._replace(before=""))]


def _names_of_the_draw(scenario: str, seed: int) -> Iterator[tuple[str, Phrase]]:
    for space in ("-", "_", " ", ""):
        yield "the scenario's name", Phrase(scenario.replace("-", space))
    # A bare small number is everywhere, so it counts only where it is called a seed.
    yield "the seed", Phrase("seed", after=rf"[\W_]{{0,4}}{seed}\b(?!\.\d)", anywhere=True)
    if seed >= 10_000:
        yield "the seed", Phrase(f"-{seed}", before="[a-z]$", after=r"(?!\w)", anywhere=True)


def _secret_values(objects: Iterable[Json], *, common_words: bool) -> Iterator[tuple[str, Phrase]]:
    """With `common_words`, a value that is an everyday word counts only where it is called a password."""
    for secret in (item for item in objects if item["kind"] == "Secret"):
        what = f"a value of Secret {secret['metadata']['name']}"
        for encoded in (secret.get("data") or {}).values():
            if encoded.startswith("<"):  # A stored plan has a placeholder instead.
                continue
            value = base64.b64decode(encoded).decode(errors="replace").strip()
            if len(value) < _SHORTEST_SECRET or _PUBLIC_VALUE.fullmatch(value):
                continue
            yield what, Phrase(encoded, anywhere=True)
            if common_words and _COMMON_VALUE.fullmatch(value):
                yield what, Phrase(value, before=_AS_PASSWORD)
            else:
                yield what, Phrase(value, anywhere=True)


def _text(value: object) -> Text:
    return Text(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
