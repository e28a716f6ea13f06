"""What happens in a shift, as it happens, beside how much of the error budget is spent."""

import time
from collections.abc import Callable

from kubedrill.drills.bookkeeper import Bookkeeper
from kubedrill.formats.shift import ErrorBudget, EventKind, ShiftEvent


class Timeline:
    def __init__(
        self, bookkeeper: Bookkeeper, budget: ErrorBudget, tell: Callable[[ShiftEvent], None]
    ) -> None:
        self.began = time.time()
        self.events: list[ShiftEvent] = []
        self.spent = self.most_spent = 0
        self._bookkeeper, self._budget, self._tell = bookkeeper, budget, tell

    @property
    def elapsed(self) -> float:
        return time.time() - self.began

    def note(self, kind: EventKind, text: str) -> None:
        self.events.append(
            event := ShiftEvent(at=round(self.elapsed, 1), kind=kind, text=text, spent=self.spent)
        )
        self._tell(event)

    def is_budget_spent(self) -> bool:
        """A customer counts from when they were first hurt."""
        since = time.time() - self._budget.seconds
        fates = self._bookkeeper.fates()
        self.spent = sum(min(one.at for one in injuries) >= since for _, injuries in fates if injuries)
        self.most_spent = max(self.most_spent, self.spent)
        return self.spent > self._budget.customers
