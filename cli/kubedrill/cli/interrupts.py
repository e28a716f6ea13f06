"""Makes Ctrl-C, SIGTERM and SIGHUP end a command in one way: by a KeyboardInterrupt, which cleans up."""

import atexit
import math
import signal
import sys
import threading
import time

INTERRUPTED = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# A wrapper such as `uv run` passes on a signal that the terminal has sent us too.
_REPEAT_SECONDS = 0.5


class Interrupts:
    def __init__(self) -> None:
        self._last, self._number = -math.inf, int(signal.SIGINT)

    def install(self) -> None:
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._raise)
                # While Python exits it restores the default, and one more signal would replace the exit code.
                atexit.register(signal.signal, number, signal.SIG_IGN)
        sys.unraisablehook = self._repeat_if_lost

    def _raise(self, number: int, _frame: object) -> None:
        """One that comes right after another would cut the cleaning up short before it has begun."""
        if time.monotonic() - self._last > _REPEAT_SECONDS:
            self._last, self._number = time.monotonic(), number
            raise KeyboardInterrupt

    def _repeat_if_lost(self, lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that is raised within a finalizer, and the command would go on."""
        if not isinstance(lost.exc_value, KeyboardInterrupt):
            sys.__unraisablehook__(lost)
        elif (main := threading.main_thread()).is_alive():
            self._last = -math.inf
            threading.Timer(0.05, signal.pthread_kill, [main.ident, self._number]).start()
