"""What a reader of a user's files could not read, or left out."""

from collections import Counter, defaultdict

_EXAMPLES = 3


class Notes:
    """A million lines left out for one reason are one note."""

    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._examples: dict[str, list[str]] = defaultdict(list)
        self._said: list[str] = []

    def say(self, sentence: str) -> None:
        self._said.append(sentence)

    def add(self, what: str, example: object = None, count: int = 1) -> None:
        if count:
            self._counts[what] += count
        if example and len(examples := self._examples[what]) < _EXAMPLES and str(example) not in examples:
            examples.append(str(example))

    def lines(self) -> list[str]:
        return self._said + [
            f"{what}: {count:,}"
            + (f" (such as {'; '.join(self._examples[what])})" if self._examples[what] else "")
            for what, count in self._counts.items()
        ]
