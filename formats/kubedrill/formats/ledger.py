"""The ledger of what each customer was told, and a reading of what the shop's database holds."""

from typing import NamedTuple

from kubedrill.formats.documents import Json, Strict


class Customer(Strict):
    """One run of one journey. Times are seconds since 1970."""

    began: float
    ended: float
    failed_at: str | None = None  # The request that failed, as its journey spells it.
    told: Json = {}

    @property
    def order(self) -> str | None:
        """The one that the shop acknowledged."""
        return self.told.get("order")


class Posting(NamedTuple):
    """A charge or a refund, in cents; or a shipment, in units. Not every shop records the time."""

    id: str
    order: str
    amount: int
    at: float | None


class ListPrice(NamedTuple):
    product: int
    cents: int
    since: float


class StoreReading(Strict):
    at: float
    orders: list[str]
    charges: list[Posting]
    refunds: list[Posting]
    shipments: list[Posting]
    prices: list[ListPrice]
    stock: dict[int, int]  # By product, what is available and what is reserved, together.
