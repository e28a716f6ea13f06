"""Text from agents and clusters, made safe to show."""


def plain(text: str) -> str:
    """With control codes spelled out, since they could drive a terminal and XML cannot hold them."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
