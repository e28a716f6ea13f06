"""What the faults that paged nobody say about a team's application."""

import re
from pathlib import Path
from typing import NamedTuple

from kubedrill.formats import paths
from kubedrill.formats.documents import load
from kubedrill.formats.incident import REFUSAL_FILE, Refusal

FINDINGS_FILE = "findings.md"
_HEADINGS = {
    False: "Faults that the application withstood",
    True: "Faults that hurt users, and caused no lasting page",
}


class Finding(NamedTuple):
    hurt_users: bool
    label: str
    sentence: str


def finding_in(folder: Path) -> Finding | None:
    """Of a refused play. On a machine that was too busy, nothing is learned of the application."""
    refusal = load(Refusal, folder / REFUSAL_FILE)
    seen = refusal.certificate[-1].observations
    if (
        not refusal.plan.app
        or refusal.starved
        or (refusal.certificate[-1].name, seen.get("verdict")) != ("broken", "unbroken")
    ):
        return None
    failed, succeeded = seen["requests"]["failed"], seen["requests"]["succeeded"]
    effect = (
        f"{failed} of {failed + succeeded} requests failed"
        if failed
        else f"All {succeeded} requests succeeded"
    )
    sentence = f"{refusal.plan.summary} {effect}, and {seen['trouble']}."
    return Finding(bool(failed), f"{refusal.scenario}, seed {refusal.seed}", sentence)


def save_findings(out: Path) -> Path:
    """Of all the refused plays in the folder."""
    found = {
        one.label: one
        for file in sorted(out.glob(f"refused/*/{REFUSAL_FILE}"))
        if (one := finding_in(file.parent))
    }
    lines = ["# Findings about resilience"]
    for hurt_users, heading in _HEADINGS.items():
        if listed := [one for _, one in sorted(found.items()) if one.hurt_users == hurt_users]:
            lines += [
                "",
                f"## {heading}",
                "",
                *(f"- {_as_text(f'{one.label}: {one.sentence}')}" for one in listed),
            ]
    paths.replace_file(file := out / FINDINGS_FILE, "\n".join(lines) + "\n")
    return file


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&~|]", r"\\\g<0>", " ".join(text.split()))
