"""Gathers what is wrong with an application, so that its owner hears of it all at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from kubedrill.formats.errors import BadInput


class Problems:
    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, source: object, problem: str) -> None:
        self.found.append(f"{source}: {problem}" if source else problem)

    @contextmanager
    def noting(self, source: object = None) -> Iterator[None]:
        """Bad input ends the block, and is noted. `source` is for an error that does not name its file."""
        try:
            yield
        except BadInput as error:
            self.add(source, str(error))

    def require_none(self) -> None:
        if len(found := list(dict.fromkeys(self.found))) > 1:
            listed = "".join("\n- " + problem.replace("\n", "\n  ") for problem in found)
            raise BadInput(f"the application has {len(found)} problems:{listed}")
        if found:
            raise BadInput(found[0])
