"""An incident's record and truth, as they may be shared. Older records hold the application's Secrets."""

from pathlib import Path

import yaml

from kubedrill.formats.documents import parse_yaml, read_bytes
from kubedrill.formats.incident import IncidentFolder, Record
from kubedrill.formats.snapshot import file_sha256
from kubedrill.formats.withholding import Withholder


def shared_records(place: IncidentFolder, record: Record, scratch: Path) -> list[Path]:
    """The files in `place`, or else copies without the Secrets' values, in the folder `scratch`."""
    if not record.plan.app or record.plan.app.secrets == {}:
        return [place.record, place.truth]
    withholder, copy = Withholder(record.plan), IncidentFolder(scratch)
    scratch.mkdir(exist_ok=True)
    truth = withholder.hidden(parse_yaml(read_bytes(place.truth), place.truth))
    copy.truth.write_text(yaml.safe_dump(truth, sort_keys=False), encoding="utf-8")
    changed = {
        "plan": withholder.plan,
        "certificate": withholder.hidden(record.certificate),
        "checksums": record.checksums | {copy.truth.name: file_sha256(copy.truth)},
    }
    copy.record.write_text(
        record.model_copy(update=changed).model_dump_json(indent=2) + "\n", encoding="utf-8"
    )
    return [copy.record, copy.truth]
