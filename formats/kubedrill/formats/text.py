"""Text for people to read."""


def plain(text: str) -> str:
    """With control codes spelled out, since they could drive a terminal and XML cannot hold them."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
