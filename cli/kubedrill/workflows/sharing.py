"""`pack` and `unpack`: a set of incidents as one file, with or without its truths."""

from pathlib import Path

from kubedrill.evaluation import archive
from kubedrill.formats.documents import load
from kubedrill.formats.incident import Record
from kubedrill.formats.packed import PackedSet
from kubedrill.formats.progress import Reporter
from kubedrill.formats.saved import incident_folders
from kubedrill.formats.suite import plan_digest, suites
from kubedrill.formats.text import some


def pack(
    folder: Path, file: Path, report: Reporter, *, truths: bool, name: str | None, canary: str | None
) -> PackedSet:
    packed = archive.pack(folder, file, truths=truths, name=name, canary=canary)
    count = some(len(packed.incidents), "incident")
    report(f"packed {count}, {'with' if truths else 'without'} truths, as the set {packed.name}")
    report(f"its canary is: {packed.canary}")
    if not truths and (public := _of_suites(folder)):
        report(
            f"warning: anyone can look up the truth of {public} of them, since a suite lists their plans. "
            "For a contest, generate a set with a secret seed.",
            "warning",
        )
    return packed


def unpack(file: Path, folder: Path, report: Reporter, *, most_bytes: int) -> PackedSet:
    packed = archive.unpack(file, folder, most_bytes)
    report(f"unpacked and verified {some(len(packed.incidents), 'incident')} of the set {packed.name}")
    if not packed.truths:
        report(
            "it has no truths, so `eval` saves the answers with no score. Send that run to the set's owner, "
            "or name the roots yourself with `kubedrill label`.",
            "warning",
        )
    return packed


def _of_suites(folder: Path) -> int:
    listed = {digest for suite in suites().values() for digest in suite.digests}
    records = (load(Record, one.record) for one in incident_folders(folder) if one.record.exists())
    return sum(plan_digest(record.plan) in listed for record in records)
