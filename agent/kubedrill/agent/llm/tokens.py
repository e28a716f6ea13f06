"""The tokens of one request and its reply."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class TokenCount:
    input: int  # With those read from the cache and written to it.
    output: int  # With the reasoning.
    cached: int = 0
    cache_written: int = 0
    service_tier: str | None = None

    def with_bill(self, total: object, service_tier: object) -> "TokenCount":
        """Whatever the total holds beyond the input is output, such as reasoning that was counted apart."""
        output = max(self.output, (_number(total) or 0) - self.input)
        return replace(
            self, output=output, service_tier=service_tier if isinstance(service_tier, str) else None
        )


def token_count(
    sent: object,
    received: object,
    *,
    reasoning: object = None,
    cached: object = None,
    cache_written: object = None,
) -> TokenCount | None:
    """From a reply's figures, of whatever type. None if it lacks either of the first two."""
    sent, received = _number(sent), _number(received)
    if sent is None or received is None:
        return None
    read, written, thought = _number(cached) or 0, _number(cache_written) or 0, _number(reasoning) or 0
    if read + written > sent:  # Gateways to Anthropic count the cache beside the input, as it does.
        sent += read + written
    if thought > received:  # Then it cannot have been counted within the output.
        received += thought
    return TokenCount(sent, received, read, written)


def _number(figure: object) -> int | None:
    if isinstance(figure, bool) or not isinstance(figure, int | float | str):
        return None
    try:
        return round(float(figure)) if 0 <= float(figure) < 1e12 else None
    except (ValueError, OverflowError):
        return None
