"""Telling a barcode scanner from typing. A scanner is a keyboard, so outside a field its letters would be commands.

A key that could be part of a barcode waits a moment. If it stays alone, it acts; if it turns out to begin a burst too
fast for a hand, the whole burst is dropped, with its closing Enter. A key held down is dropped the same way.
"""

from dataclasses import dataclass, field

from textual.events import Key

GAP_SECONDS = 0.08
"""Wireless scanners type a character every 50 ms at their slowest."""
TAIL_SECONDS = 0.3
"""Some scanners pause before their closing Enter."""
CAPTURE_SECONDS = 0.005
"""Space captures, so its wait is added to every finding's: it is long enough only for a wired scanner."""
SHORTEST_SCAN = 3
ENDINGS = ("enter", "tab", "ctrl+j")


@dataclass
class ScannerGuard:
    _held: list[Key] = field(default_factory=list)
    _last: float = float("-inf")
    _burst_length: int = 0

    def admit(self, key: Key, *, typing: bool) -> bool:
        """Whether the key may act now. If not, call `settle` with it once `wait` has passed."""
        if not (key.is_printable or key.key in ENDINGS):
            if self._held:
                self._held.append(key)
            return not self._held
        self._burst_length = self._burst_length + 1 if key.time - self._last < self._gap else 1
        self._last = key.time
        if typing and not self._held:
            return True
        self._held.append(key)
        return False

    @property
    def wait(self) -> float:
        lone_space = self._burst_length == 1 and [key.key for key in self._held] == ["space"]
        return CAPTURE_SECONDS if lone_space else self._gap

    @property
    def _gap(self) -> float:
        return TAIL_SECONDS if self._held and self._burst_length >= SHORTEST_SCAN else GAP_SECONDS

    @property
    def idle(self) -> bool:
        return not self._held

    def settle(self, last: Key) -> tuple[list[Key], bool]:
        """Return the held keys that were typed and whether a scan was dropped; nothing yet if a key followed `last`."""
        if not self._held or self._held[-1] is not last:
            return [], False
        held, self._held = self._held, []
        if self._burst_length >= SHORTEST_SCAN or (self._burst_length > 1 and any(key.key in ENDINGS for key in held)):
            return [], len({key.key for key in held}) > 1
        return held, False
