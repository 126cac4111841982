"""The log's present state, whichever process wrote it: the shift, the open consignment and the last check."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from edge_app.errors import LogError
from edge_app.records.entries import Check, Consignment, Record, Shift
from edge_app.records.history import History
from edge_app.station.recording import shift_is_over
from edge_app.taxonomy.declared import Declaration


@dataclass(frozen=True, kw_only=True)
class LogState:
    shift: Record[Shift] | None = None
    """The last shift, even if it is over."""
    consignment: Record[Consignment] | None = None
    check: Record[Check] | None = None
    setup_trusted: bool = True
    """False from a failed check until one passes."""

    @property
    def shift_due(self) -> bool:
        """Officer and checkpoint need confirming; until then records name no officer."""
        return shift_is_over(self.shift)

    @property
    def declaration(self) -> Declaration:
        return self.consignment.entry.declaration if self.consignment else Declaration()

    @property
    def consignment_sequence(self) -> int | None:
        return self.consignment.sequence if self.consignment else None


class LogStateWatch:
    """Thread-safe. `open_log` gives the log, or None while the station has none."""

    def __init__(self, open_log: Callable[[], History | None]) -> None:
        self._open_log = open_log
        self._lock = threading.Lock()
        self._state = LogState()
        self._read_at: tuple[int, bool] | None = None
        self._failed_after: int | None = None

    def read(self, *, practice: bool) -> LogState:
        """Return the state now or, if the log cannot be read, as last read: a failing card must not stop a finding."""
        with self._lock, suppress(LogError):
            if (log := self._open_log()) and (now := (log.head().sequence, practice)) != self._read_at:
                check = _last_check(log, practice)
                self._state = LogState(
                    shift=log.last_shift(),
                    consignment=log.open_consignment(),
                    check=check,
                    setup_trusted=check is None or check.entry.passed,
                )
                if self._failed_after is not None and (check is None or check.sequence <= self._failed_after):
                    self._distrust()
                self._read_at = now
        return self._state

    def note_unsaved_failure(self) -> None:
        """A failed check counts even if it could not be saved."""
        with self._lock:
            self._failed_after = self._read_at[0] if self._read_at else 0
            self._distrust()

    def _distrust(self) -> None:
        self._state = replace(self._state, setup_trusted=False)


def _last_check(log: History, practice: bool) -> Record[Check] | None:
    """Find the last check on this kind of wood, since simulated and real checks say nothing of each other."""
    check = log.last_check()
    while check and check.entry.finding and check.entry.finding.simulated != practice:
        check = log.last(Check, before=check.sequence)
    return check
