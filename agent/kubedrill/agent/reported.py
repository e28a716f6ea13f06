"""What a `cmd:` agent says of its own attempt."""

from dataclasses import dataclass, field

from pydantic import Field

from kubedrill.formats.documents import Strict

USAGE_FILE = "agent_usage.json"


class Reported(Strict):
    """What an agent may say of itself in USAGE_FILE."""

    model: str | None = None
    turns: int | None = Field(None, ge=0, lt=2**53)
    commands: list[str] | None = None
    input_tokens: int | None = Field(None, ge=0, lt=2**53)
    cached_tokens: int | None = Field(None, ge=0, lt=2**53)
    output_tokens: int | None = Field(None, ge=0, lt=2**53)
    cost: float | None = Field(None, ge=0, lt=2**53)


@dataclass(frozen=True)
class Printed:
    """What its output tells, where that is in a format that we know."""

    usage: Reported = field(default_factory=Reported)
    said: str = ""  # The model's own messages, without what its tools showed it.
    provider_failure: str | None = None
