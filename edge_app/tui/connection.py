"""Detecting a terminal that lags behind the console's output, or has gone away.

SSH takes megabytes before it pushes back, and may never say that the other end has gone. So the console keeps asking
the terminal where its cursor is: the answer comes only once all that was drawn before has arrived.
"""

import os
import select
import signal
import threading
import time
from collections.abc import Callable

BEHIND_SECONDS = 0.25
ASK_AGAIN_SECONDS = 2.0
STALL_SECONDS = 60.0
WATCH_SECONDS = 0.25
_OUTPUT = 2  # Textual draws on standard error.


class TerminalConnection:
    def __init__(self) -> None:
        self._has_answered = False  # A terminal that has never answered is not waited for.
        self._waiting_since: float | None = None
        self._asked = 0.0

    def ask(self, write: Callable[[str], None]) -> None:
        now = time.monotonic()
        if self._waiting_since is None or now - self._asked > ASK_AGAIN_SECONDS:
            self._waiting_since, self._asked = self._waiting_since or now, now
            write("\x1b[6n")

    def answered(self) -> None:
        self._has_answered, self._waiting_since = True, None

    @property
    def awaited(self) -> bool:
        return self._has_answered and self._waiting_since is not None

    @property
    def behind(self) -> bool:
        """Whether the terminal lags. The preview then drops frames, so that a finding never queues behind them."""
        since = self._waiting_since
        late = self._has_answered and since is not None and time.monotonic() - since > BEHIND_SECONDS
        return late or not select.select([], [_OUTPUT], [], 0)[1]

    def leave_on_hangup(self, release: Callable[[], None]) -> None:
        """Release the station and end the process once the terminal closes, or has been behind for a minute.

        Textual cannot do this itself: it spins on a closed input and blocks on a dead output.
        """
        hung_up = threading.Event()
        signal.signal(signal.SIGHUP, lambda *_: hung_up.set())

        def watch() -> None:
            closed = select.poll()
            closed.register(_OUTPUT, select.POLLHUP)
            stalled = 0.0
            while stalled < STALL_SECONDS and not hung_up.wait(WATCH_SECONDS) and not closed.poll(0):
                stalled = stalled + WATCH_SECONDS if self.behind else 0
            try:
                release()
            finally:
                os._exit(128 + signal.SIGHUP)

        threading.Thread(target=watch, name="hang-up", daemon=True).start()
