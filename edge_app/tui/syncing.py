"""A sync that runs behind whatever the officer does next, and never holds up leaving."""

import threading

from edge_app.errors import EndgrainError
from edge_app.station import LiveStation
from edge_app.text import Message
from edge_app.tui.page import explain


class Syncing:
    def __init__(self, station: LiveStation) -> None:
        self._station = station
        self._outcome: tuple[Message, bool] | None = None
        self.running = False
        self.share = 0.0

    def start(self) -> None:
        if not self.running:
            self.running, self.share = True, 0.0
            threading.Thread(target=self._run, name="sync", daemon=True).start()

    def collect(self) -> tuple[Message, bool] | None:
        """Once, when it has ended: how it went, and whether that is a failure."""
        if self.running:
            return None
        outcome, self._outcome = self._outcome, None
        return outcome

    def _run(self) -> None:
        try:
            status = self._station.sync(self._progress)
            self._outcome = status.message or Message(""), status.cause is not None
        except (EndgrainError, OSError) as error:
            self._outcome = explain(error), True
        finally:
            self.running = False

    def _progress(self, done: int, needed: int) -> None:
        self.share = done / needed if needed else 0.0
