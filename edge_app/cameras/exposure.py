"""Let exposure and white balance settle, then lock them, so that captures of one surface look alike.

A lock taken over the empty bench, or over ebony, would ruin the next pale board. So the camera meters again whenever
the picture has become too dark or too bright. A device whose picture jumps on locking is left on automatic.
"""

from enum import Enum, auto

from edge_app.arrays import Image
from edge_app.cameras.driver import Driver

SETTLE_SECONDS = 1.5
APPLY_SECONDS = 0.3
"""How long a sensor may take to apply a setting."""
WELL_LIT = (70, 180)
JUMP_LEVELS = 35
"""A change in mean grey level that noise and drift do not explain."""
MOST_FAILED_LOCKS = 2
"""Failures before the camera is left on automatic. One jump may be a board that moved at the wrong moment."""


class _Step(Enum):
    METERING = auto()
    LOCKING = auto()
    LOCKED = auto()
    AUTOMATIC = auto()


class Exposure:
    """Meters and locks a live camera's exposure, from when the camera is opened until it is closed."""

    _step: _Step
    _since: float | None

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._level = 0.0
        self._failed_locks = 0
        self._meter()

    @property
    def settled(self) -> bool:
        return self._step in (_Step.LOCKED, _Step.AUTOMATIC)

    def observe(self, image: Image, exposed_after: float) -> None:
        level = float(image[::16, ::16].mean())
        jumped = abs(level - self._level) > JUMP_LEVELS
        if self._since is None:
            self._since = exposed_after
        elapsed = exposed_after - self._since
        match self._step:
            case _Step.METERING if elapsed >= SETTLE_SECONDS:
                locked = self._failed_locks < MOST_FAILED_LOCKS and self._driver.hold_exposure(True)
                self._step = _Step.LOCKING if locked else _Step.AUTOMATIC
                self._level, self._since = level, exposed_after
            case _Step.LOCKING if elapsed >= APPLY_SECONDS and jumped:
                self._failed_locks += 1
                self._meter()
            case _Step.LOCKING if elapsed >= APPLY_SECONDS:
                self._step, self._failed_locks = _Step.LOCKED, 0
            case _Step.LOCKED if jumped and not WELL_LIT[0] <= level <= WELL_LIT[1]:
                self._meter()

    def _meter(self) -> None:
        self._driver.hold_exposure(False)
        self._step = _Step.METERING
        self._since = None
