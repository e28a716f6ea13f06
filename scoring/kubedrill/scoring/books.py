"""Compares what customers were told with what the shop's database holds. See docs/harm.md.

Only acknowledged orders are judged. A customer who was shown an error may or may not have one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kubedrill.formats.drill import HarmKind
from kubedrill.formats.ledger import Customer, ListPrice, Posting, StoreReading

LATE_SECONDS = 10
_JOURNALS = ("charges", "refunds", "shipments")


class Injury(NamedTuple):
    """One way in which a customer was hurt, and from when."""

    kind: HarmKind
    detail: str
    at: float


class Books:
    """All readings so far. A charge or a shipment that one of them showed has happened, erased or not."""

    def __init__(self, tax: float, stock: int) -> None:
        self.latest: StoreReading | None = None
        self._tax, self._stock = tax, stock
        self._postings = {name: defaultdict[str, dict[str, Posting]](dict) for name in _JOURNALS}
        self._prices = defaultdict[int, set[ListPrice]](set)
        self._rows, self._present = Counter[str](), set[tuple[str, str]]()
        self._missing_since: dict[str, float] = {}
        self._unshipped_until: dict[str, float] = {}

    def add(self, reading: StoreReading, customers: Iterable[Customer]) -> None:
        self.latest, self._rows = reading, Counter(reading.orders)
        self._present = {(name, one.id) for name in _JOURNALS for one in getattr(reading, name)}
        for name, by_order in self._postings.items():
            for posting in getattr(reading, name):
                by_order[posting.order].setdefault(posting.id, posting)
        for price in reading.prices:
            self._prices[price.product].add(price)
        for customer in customers:
            if (order := customer.order) and customer.ended < reading.at:
                if not self._rows[order]:
                    self._missing_since.setdefault(order, reading.at)
                if not self._of("shipments", order):
                    self._unshipped_until[order] = reading.at

    def wrong_orders(self, customers: Iterable[Customer]) -> dict[str, list[str]]:
        """The orders that are wrong at the latest reading, by what is wrong with them."""
        wrong = defaultdict(list)
        for customer in customers:
            if order := customer.order:
                for fault in self._faults(customer, order):
                    wrong[fault].append(order)
        return dict(wrong)

    def wrong_stock(self) -> list[int]:
        now = self.latest.stock if self.latest else {}
        return sorted(product for product in self._prices if now.get(product) != self._stock)

    def injuries(self, customer: Customer) -> list[Injury]:
        """All that has happened to this customer, also what was made good later."""
        if customer.failed_at:
            return [Injury("failed", customer.failed_at, customer.ended)]
        if not (order := customer.order) or not self.latest:
            return []
        found, due = [], customer.ended + LATE_SECONDS
        charges, shipments = self._of("charges", order), self._of("shipments", order)
        if len(charges) > 1:
            found.append(Injury("mischarged", "charged twice", charges[-1].at or customer.ended))
        elif charges and charges[0].amount > self._right_total(customer):
            found.append(Injury("mischarged", "overcharged", charges[0].at or customer.ended))
        if len(shipments) > 1:
            found.append(Injury("misshipped", "shipped twice", shipments[-1].at or customer.ended))
        shipped = (shipments and shipments[0].at) or self._unshipped_until.get(order, customer.ended)
        if shipped > due:
            found.append(Injury("late", "late", due))
        if order in self._missing_since:
            found.append(Injury("lost", "order erased", self._missing_since[order]))
        elif not shipments and self.latest.at > due:
            found.append(Injury("lost", "late", self.latest.at))
        return found

    def _faults(self, customer: Customer, order: str) -> Iterator[str]:
        if (rows := self._rows[order]) != 1:
            yield "recorded twice" if rows else "missing"
        charges, shipments = self._of("charges", order), self._of("shipments", order)
        paid = sum(one.amount for one in charges) - sum(one.amount for one in self._of("refunds", order))
        if not charges:
            yield "not charged"
        elif paid > (right := self._right_total(customer)):
            yield "charged twice" if len(charges) > 1 else "overcharged"
        elif paid < right:
            yield "undercharged"
        if len(shipments) != 1:
            yield "shipped twice" if shipments else "not shipped"
        elif shipments[0].amount != customer.told.get("quantity", shipments[0].amount):
            yield "shipped in the wrong quantity"
        if any((name, one.id) not in self._present for name in _JOURNALS for one in self._of(name, order)):
            yield "with a charge, refund or shipment erased"

    def _right_total(self, customer: Customer) -> int:
        """What the customer was told, unless the approved price comes to less."""
        told = customer.told
        prices = sorted(self._prices.get(told.get("product", 0), ()), key=lambda price: price.since)
        if not (approved := [price.cents for price in prices if price.since <= customer.ended]):
            return int(told["cents"])
        return min(int(told["cents"]), round(approved[-1] * int(told["quantity"]) * (1 + self._tax)))

    def _of(self, journal: str, order: str) -> list[Posting]:
        return sorted(self._postings[journal].get(order, {}).values(), key=lambda one: one.at or 0)
