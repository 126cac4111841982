"""A sync that runs behind whatever the officer does next, and never holds up leaving."""

import threading

from edge_app.errors import EndgrainError
from edge_app.locale import _
from edge_app.station import Station
from edge_app.tui.look import BAD, GOOD
from edge_app.tui.page import explain


class Syncing:
    def __init__(self, station: Station) -> None:
        self._station = station
        self._outcome: tuple[str, str] | None = None
        self.running = False
        self.share = 0.0

    def start(self) -> None:
        if not self.running:
            self.running, self.share = True, 0.0
            threading.Thread(target=self._run, name="sync", daemon=True).start()

    def collect(self) -> tuple[str, str] | None:
        """Once, when it has ended: how it went, and the style to say that in."""
        if self.running:
            return None
        outcome, self._outcome = self._outcome, None
        return outcome

    def _run(self) -> None:
        try:
            status = self._station.sync(self._progress)
            self._outcome = _(status.message or ""), BAD if status.cause else GOOD
        except (EndgrainError, OSError) as error:
            self._outcome = explain(error), BAD
        finally:
            self.running = False

    def _progress(self, done: int, needed: int) -> None:
        self.share = done / needed if needed else 0.0
