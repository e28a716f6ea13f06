"""Spreads the audit of a large set over the machine's cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

# Starting a worker takes as long as auditing a few incidents.
_TASKS_FOR_A_WORKER = 16
_MOST_WORKERS = 8


@contextmanager
def mapping(tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A function like `map`, for about so many tasks."""
    workers = min(tasks // _TASKS_FOR_A_WORKER, os.cpu_count() or 1, _MOST_WORKERS)
    if workers < 2:
        yield map
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl-C is for the parent to handle. If that is killed, a worker would wait for it for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_it, daemon=True).start()
