"""The task that an agent is given: one of the texts in `prompts/`, or a user's file."""

from pathlib import Path

from kubedrill.formats.documents import read_bytes, suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.snapshot import HANDBOOK

PROMPTS = Path(__file__).with_name("prompts")
_PROMPTS = {"plain": ["plain.md"], "disciplined": ["plain.md", "disciplined.md"], "live": ["live.md"]}
_LONGEST_PROMPT = 60_000  # It must fit a pipe's buffer.


def snapshot_briefing(snapshot: Path) -> str:
    """What follows the prompt, for a snapshot that has a handbook."""
    return (PROMPTS / "handbook.md").read_text(encoding="utf-8") if (snapshot / HANDBOOK).is_file() else ""


def prompt_text(name_or_path: str) -> str:
    if files := _PROMPTS.get(name_or_path.strip().lower()):
        return "\n".join((PROMPTS / file).read_text(encoding="utf-8") for file in files)
    path = Path(name_or_path)
    if not path.exists():
        raise BadInput(
            f"unknown prompt {name_or_path!r}.{suggestion(name_or_path, _PROMPTS)} "
            "A prompt is plain, disciplined, live or a file's path."
        )
    try:
        text = read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n").strip()
    except UnicodeDecodeError as error:
        raise BadInput(f"the prompt {path} is not UTF-8 text. Save it as that.") from error
    if not 0 < len(text.encode()) <= _LONGEST_PROMPT:
        raise BadInput(f"the prompt {path} is empty, or longer than {_LONGEST_PROMPT} bytes")
    return text + "\n"
