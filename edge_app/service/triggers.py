"""Every trigger's way to a finding, so that each is announced, counted and shown alike."""

import logging
import time
from collections.abc import Callable

from edge_app.errors import EndgrainError
from edge_app.service.journal import announce
from edge_app.service.metrics import Metrics
from edge_app.service.panel import FAILURE, SIGNALS, Panel
from edge_app.station import Inspection, LiveStation

logger = logging.getLogger(__name__)


class Triggers:
    """Thread-safe. Failures are reported, then raised."""

    def __init__(self, station: LiveStation, panel: Panel) -> None:
        self.station = station
        self.metrics = Metrics()
        self._panel = panel

    def capture(self, trigger: str, *, another_spot: bool = False) -> Inspection:
        """Only the camera's findings reach the lights, which speak of the wood under the lens."""
        self._panel.clear()
        try:
            inspection = self.inspect(trigger, lambda: self.station.capture(another_spot=another_spot))
        except Exception:
            self._panel.show(FAILURE)
            raise
        self._panel.show(SIGNALS[inspection.finding.advice] if inspection.saved else FAILURE)
        return inspection

    def inspect(self, trigger: str, command: Callable[[], Inspection]) -> Inspection:
        started = time.monotonic()
        try:
            inspection = command()
        except EndgrainError as error:
            logger.warning("no finding (%s): %s", trigger, error)
            self.metrics.count_failure(trigger)
            raise
        announce(inspection, trigger)
        self.metrics.count(inspection, trigger, time.monotonic() - started)
        return inspection
