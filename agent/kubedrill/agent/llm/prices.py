"""What a reply costs: by `--price`, or else by the table that the genai-prices package holds."""

from collections.abc import Callable
from contextlib import suppress

from kubedrill.agent.llm.target import ModelTarget
from kubedrill.agent.llm.tokens import TokenCount
from kubedrill.formats.run import Price

type Tariff = Callable[[TokenCount], float | None]


def tariff(target: ModelTarget, given: Price | None) -> Tariff | None:
    if given:
        return lambda tokens: given.of(tokens.input, tokens.cached, tokens.output)
    if not (seller := _seller(target)):
        return None
    from genai_prices import Usage, calc_price

    def listed(tokens: TokenCount) -> float:
        """Each request is priced alone, since a long one may have a higher rate."""
        usage = Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cached,
            cache_write_tokens=tokens.cache_written,
        )
        tier = {"service_tier": tokens.service_tier} if tokens.service_tier else None
        return float(
            calc_price(usage, _listed_name(target), provider_id=seller, price_context=tier).total_price
        )

    return listed


def _seller(target: ModelTarget) -> str | None:
    from genai_prices import Usage, calc_price

    with suppress(LookupError):
        return calc_price(Usage(), _listed_name(target), provider_api_url=target.url).provider.id
    # An address that the table does not know is a gateway if only the model's maker can run the model.
    # Otherwise it may well be the user's own server.
    with suppress(LookupError):
        maker = calc_price(Usage(), _listed_name(target)).provider.id
        if maker in ("openai", "anthropic", "google") and "gpt-oss" not in target.model.lower():
            return maker
    return None


def _listed_name(target: ModelTarget) -> str:
    return target.model.removeprefix("models/")
