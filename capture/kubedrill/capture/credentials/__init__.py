"""Recognises credentials: by a name near them, by their place in a command, or by their own format."""

type Span = tuple[int, int]
