"""Follows the ledger and the application's stores through a drill, and says whether they agree."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Self

from kubedrill.apps.profile import profile_of
from kubedrill.cluster.execution import run_script
from kubedrill.cluster.monitoring import Monitor
from kubedrill.cluster.testbed import Testbed
from kubedrill.cluster.waiting import ticks
from kubedrill.formats.application import Invariant
from kubedrill.formats.documents import parse_json, validate
from kubedrill.formats.drill import Check
from kubedrill.formats.errors import KubedrillError, Stopped
from kubedrill.formats.ledger import Customer, StoreReading
from kubedrill.formats.plan import Plan
from kubedrill.formats.text import some
from kubedrill.scoring.books import Books
from kubedrill.scoring.harm import Fates

_READING_PERIOD = 5
_DRAINING_PERIOD = 4
_LONGEST_DRAIN = 300
_NAMED = 5


class Bookkeeper:
    """Customers who came before `since` met an application that was still starting, and are left out."""

    def __init__(self, testbed: Testbed, plan: Plan, monitor: Monitor, since: float) -> None:
        self._testbed, self._plan, self._monitor, self._since = testbed, plan, monitor, since
        self._profile = profile_of(plan)
        script = self._profile.books
        self._books = Books(script.tax, script.stock) if script else Books(0, 0)
        self._customers: list[Customer] = []
        self._fetched = 0
        self._lock, self._ended = threading.RLock(), threading.Event()

    def __enter__(self) -> Self:
        self.read()
        threading.Thread(target=self._follow, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def read(self) -> str | None:
        """Takes in the ledger, and then the database. Says why, if the database could not be read."""
        with self._lock:
            news = self._monitor.ledger(self._fetched)
            self._fetched += len(news)
            self._customers += [one for entry in news if (one := Customer(**entry)).began >= self._since]
            if not (wanted := self._profile.books):
                return None
            try:
                printed = run_script(self._testbed.kube, self._plan.namespace, wanted)
                reading = validate(StoreReading, parse_json(printed.encode(), "the books"), "the books")
            except Stopped:
                raise
            except KubedrillError as error:
                return f"the books cannot be read: {error}"
            self._books.add(reading, self._customers)
            return None

    def fates(self) -> Fates:
        """As of the last reading."""
        with self._lock:
            return [(customer, self._books.injuries(customer)) for customer in self._customers]

    def await_backlog(self) -> bool:
        """Waits for as long as the number of unshipped orders falls. Returns whether it did at all."""
        counts: list[int] = []
        for _ in ticks(_LONGEST_DRAIN if self._profile.books else 0, _DRAINING_PERIOD, self._testbed.stop):
            with self._lock:
                self.read()
                settled = [one for one in self._customers if one.ended < time.time() - _DRAINING_PERIOD]
                counts.append(len(self._books.wrong_orders(settled).get("not shipped", ())))
            if not counts[-1] or (len(counts) > 2 and counts[-1] >= counts[-3]):
                break
        return counts[-1] < counts[0]

    def check(self, *, patient: bool, until: float | None = None) -> Check | None:
        """None if the application has no books. With `patient`, orders on their way have time to ship."""
        if not (self._profile.books or self._profile.invariants):
            return None
        asked = until or time.time()
        if patient:
            self.await_backlog()
        with self._lock:
            unreadable = self.read()
            customers = [one for one in self._customers if one.ended < asked - _DRAINING_PERIOD]
            findings = [unreadable] if unreadable else list(self._findings(customers))
        orders = sum(bool(one.order) for one in customers) if self._profile.books else 0
        praise = f"all {orders} acknowledged orders are right" if orders else "every invariant holds"
        return Check(name="books", passed=not findings, finding="; ".join(findings) or praise)

    def _findings(self, customers: Sequence[Customer]) -> Iterator[str]:
        if self._profile.books:
            for fault, orders in self._books.wrong_orders(customers).items():
                yield f"{some(len(orders), 'order')} {fault}: {_listed(orders)}"
            if products := list(map(str, self._books.wrong_stock())):
                yield f"the stock of {some(len(products), 'product')} does not add up: {_listed(products)}"
        for invariant in self._profile.invariants:
            try:
                printed = run_script(self._testbed.kube, self._plan.namespace, invariant)
            except Stopped:
                raise
            except KubedrillError as error:
                yield f"{invariant.name} cannot be checked: {error}"
            else:
                yield from violations(invariant, printed, customers)

    def _follow(self) -> None:
        while not self._ended.wait(_READING_PERIOD):
            with suppress(KubedrillError):  # The next reading catches up, and the grade takes its own.
                self.read()


def violations(invariant: Invariant, printed: str, customers: Sequence[Customer]) -> Iterator[str]:
    lines = Counter(filter(None, map(str.strip, printed.splitlines())))
    if not (name := invariant.acknowledged):
        if lines:
            yield f"{invariant.name} fails for {_listed(list(lines))}"
        return
    told = list(dict.fromkeys(str(one.told[name]) for one in customers if name in one.told))
    for fault, values in (
        ("missing", [value for value in told if not lines[value]]),
        ("stored twice", [value for value in told if lines[value] > 1]),
    ):
        if values:
            yield f"{invariant.name}: {len(values)} {fault}: {_listed(values)}"


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return ", ".join(item[:80] for item in items[:_NAMED]) + more
