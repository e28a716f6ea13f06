"""Names that users give to what a report shows."""

from kubedrill.formats.errors import BadInput

LONGEST_NAME = 60


def checked_line(text: str, option: str, longest: int = LONGEST_NAME) -> str:
    line = " ".join(text.split())
    if not 0 < len(line) <= longest or not line.isprintable():
        raise BadInput(f"{option} is 1 to {longest} printable characters, and {text!r} is not")
    return line
