"""An attempt's folder while it lasts, and the run's spending.

An attempt begins life in `unscored/` as one that was interrupted, and moves to `trials/` when it has a score,
or to `answers/` if there is no truth to score it by. So however a run ends, what its agents said and spent is
on disk, and nothing needs repair.
"""

import shutil
import threading
import uuid
from datetime import UTC, datetime
from pathlib import Path

from kubedrill.agent.attempt import FatalToRun
from kubedrill.formats import paths
from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.run import BY_AGENT, run_folders
from kubedrill.formats.trial import (
    ANSWERED_FILE,
    TRANSCRIPT_FILE,
    TRIAL_FILE,
    UNSCORED_FILE,
    Answered,
    Trial,
    Unscored,
    Usage,
    save,
    stored_answers,
    stored_unscored,
    trials_in,
)


class Budget:
    """The cap is on all that the run has ever spent, on failed attempts too, and on every agent in it."""

    def __init__(self, run: Path, cap: float) -> None:
        self._cap, self._lock = cap, threading.Lock()
        attempts = [
            attempt
            for one in run_folders(run.parents[1] if run.parent.name == BY_AGENT else run)
            for attempt in (*trials_in(one), *stored_unscored(one).values(), *stored_answers(one).values())
        ]
        self._spent = sum(attempt.usage.cost or 0 for attempt in attempts)
        self._blind = any(one.usage.cost is None and one.usage.input_tokens for one in attempts)

    def charge(self, cost: float | None) -> None:
        with self._lock:
            self._spent += cost or 0
            self._blind |= cost is None

    def require_funds(self) -> None:
        if self._blind:
            raise FatalToRun(
                "a trial's cost is unknown, for want of its usage or price, so --max-cost cannot be kept"
            )
        if self._spent >= self._cap:
            raise FatalToRun(f"the run has spent {self._spent:.4g}, and --max-cost is {self._cap:g}")


class FolderJournal:
    def __init__(self, target: Path, begun: Unscored, budget: Budget | None) -> None:
        self._target, self._state, self._budget = target, begun, budget
        self.require_funds()
        name = f"{target.name}-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{uuid.uuid4().hex[:4]}"
        self._folder = target.parents[1] / "unscored" / name
        self._folder.mkdir(parents=True)
        self._save()
        self.write(b"")

    @property
    def usage(self) -> Usage:
        return self._state.usage

    def write(self, text: bytes) -> None:
        with (self._folder / TRANSCRIPT_FILE).open("ab") as stream:
            stream.write(text)

    def attach(self, name: str, text: str) -> None:
        (self._folder / name).write_text(text, encoding="utf-8")

    def account(self, usage: Usage) -> None:
        if self._budget:
            self._budget.charge(None if usage.cost is None else usage.cost - (self.usage.cost or 0))
        self._save(usage=usage.model_copy(update={"seconds": round(usage.seconds, 2)}))

    def note_dangerous(self, calls: list[str]) -> None:
        self._save(usage=self.usage.model_copy(update={"dangerous": calls}))

    def require_funds(self) -> None:
        if self._budget:
            self._budget.require_funds()

    def fail(self, reason: str) -> None:
        self._save(reason=reason)

    def finish(self, trial: Trial, answer: bytes | None) -> None:
        self._publish(self._target, TRIAL_FILE, trial, answer)

    def keep(self, target: Path, answered: Answered, answer: bytes | None) -> None:
        self._publish(target, ANSWERED_FILE, answered, answer)

    def _publish(self, target: Path, file: str, record: Trial | Answered, answer: bytes | None) -> None:
        if answer is not None:
            (self._folder / ANSWER_FILE).write_bytes(answer)
        save(self._folder / file, record)
        paths.publish(self._folder, target)
        shutil.rmtree(self._folder, ignore_errors=True)  # It is still there if another run came first.
        (target / UNSCORED_FILE).unlink(missing_ok=True)

    def _save(self, **news: object) -> None:
        self._state = self._state.model_copy(update=news)
        save(self._folder / UNSCORED_FILE, self._state)
