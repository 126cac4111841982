"""The station's commands."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from edge_app.arrays import Image
from edge_app.cameras.driver import Frame
from edge_app.config import load_settings, station_home
from edge_app.datasets import Description
from edge_app.errors import ImageError, Refusal
from edge_app.imaging.ruler import NO_RULER, measure_field_width
from edge_app.installed.sync.status import SyncStatus, read_status
from edge_app.presentation.summary import Summary, summarise
from edge_app.recognition.finding import Capture
from edge_app.records.clock import clock_synchronised
from edge_app.records.entries import Closing, Consignment, Correction, Decision, Record, Shift, Specimen
from edge_app.records.log import Log, Writer
from edge_app.station import collection
from edge_app.station.banks import BankWatch, LoadedBank
from edge_app.station.inspector import CheckResult, Inspection, Inspector
from edge_app.station.log_state import LogState, LogStateWatch
from edge_app.station.microscope import Microscope
from edge_app.station.recording import Board, Shot, on_duty
from edge_app.station.status import Status, read_space, read_temperature
from edge_app.taxonomy import BankTaxa, Taxonomy
from edge_app.taxonomy.declared import Declaration
from edge_app.text import Message

REFRESH_SECONDS = 1.0

logger = logging.getLogger(__name__)


class Station:
    """Synchronous and thread-safe. `status`, `preview` and `new_scene` never wait for recognition.

    A command that cannot be carried out raises `Refusal` or `CameraFault`, whose messages can be translated, or another
    `EndgrainError`. `camera` and `bank` override the settings and the installed bank. A station that `yields` lends
    its camera to any other on the machine.
    """

    def __init__(self, camera: str | None = None, bank: Path | None = None, *, yields: bool = False) -> None:
        self.settings = load_settings()
        self.log = Log(station=self.settings.station.name)
        try:
            self._microscope = Microscope(self.settings.camera, camera, self.log, yields=yields)
            self.driver = self._microscope.driver
            self._banks = BankWatch(bank, practice=self.driver.simulated)
        except BaseException:
            self.log.close()
            raise
        self._log_state = LogStateWatch(self.log)
        self._inspector = Inspector(self.log)
        self._board: tuple[Board, LoadedBank] | None = None
        self._judging = threading.Lock()
        self._judging_since: float | None = None
        self._refreshing = threading.Lock()
        self._stop = threading.Event()
        self._upkeep = threading.Thread(target=self._keep_up, name="upkeep", daemon=True)
        self.refresh()

    def start(self) -> Self:
        """Returns at once, with or without a camera."""
        self._microscope.feed.start()
        self._upkeep.start()
        return self

    def close(self) -> None:
        """Frees the camera first, then lets a finding under way reach the log."""
        self._stop.set()
        self._microscope.feed.close()
        with self._judging, self._refreshing:
            self._inspector.close()
            self.log.close()

    __enter__ = start

    def __exit__(self, *_: object) -> None:
        self.close()

    def status(self) -> Status:
        return replace(self._status, camera=self._microscope.feed.state)

    def preview(self) -> Frame | None:
        """The newest frame, or None unless the camera works."""
        return self._microscope.feed.latest()

    def new_scene(self) -> bool:
        """True, once, when wood other than the last captured lies steady and sharp. Ask about five times a second."""
        return self._status.bank_fits and self._microscope.new_scene()

    @property
    def taxa(self) -> BankTaxa:
        """For completing and checking names, with or without a bank."""
        return bank.taxa if (bank := self._banks.loaded) else self._shipped_taxa

    @property
    def stalled_seconds(self) -> float:
        """The longest that the camera, the upkeep or one recognition has gone without progress."""
        since = min(self._refreshed, self._judging_since or self._refreshed)
        return max(self._microscope.feed.stalled_seconds, time.monotonic() - since)

    def start_shift(self, officer: str, checkpoint: str) -> Record[Shift]:
        """Also reconfirms the last one."""
        with self._writing() as writer:
            return writer.add(Shift(officer.strip(), checkpoint.strip()))

    def open_consignment(self, papers: Consignment) -> Record[Consignment]:
        """Closes any other that is open. Opening the open one again changes nothing."""
        self.taxa.resolve(papers.declaration)
        with self._writing() as writer:
            if current := self.log.open_consignment():
                if current.entry == papers:
                    return current
                writer.add(Closing(), current.sequence)
            return writer.add(papers)

    def close_consignment(self, note: str = "") -> Summary:
        with self._writing() as writer:
            consignment = self._open_consignment()
            writer.add(Closing(note), consignment)
        return self.summary(consignment)

    def summary(self, consignment: int | None = None) -> Summary:
        """Of the open consignment, unless another is given."""
        consignment = consignment or self._open_consignment()
        declaration = self.log.consignment(consignment).entry.declaration
        return summarise(self.log.cases_of(consignment), declaration, self.taxa.taxonomy)

    def capture(self, *, another_spot: bool = False) -> Inspection:
        """Judge a new board, or the last one captured again with one more picture and the bank it began with."""
        bank = self._current_board()[1] if another_spot else self._bank_for_camera()
        shot = self._microscope.shoot()
        with self._turn() as state:
            board, bank = self._current_board() if another_spot else (Board(state.consignment_sequence), bank)
            inspection = self._inspector.inspect(board, shot, bank, state.declaration, state.setup_trusted)
            self._board = board, bank
            return inspection

    def judge(
        self,
        image: Image,
        name: str,
        *,
        declaration: Declaration | None = None,
        specimen: int | None = None,
        field_width_mm: float | None = None,
        source: str | None = None,
    ) -> Inspection:
        """Judge a picture from a file as a new board of the open consignment.

        With a `declaration` it stands alone instead, and with a `specimen` it is another spot of that board. `source`
        is a key for `log.captured_from`.
        """
        shot = Shot(Capture(image, field_width_mm), name, source=source)
        bank = self._banks.require()
        with self._turn() as state:
            if specimen is not None:
                board, declaration = self._inspector.reopen(specimen, bank)
                if self._board and self._board[0].sequence == specimen:
                    board = self._board[0]
            elif declaration is None:
                board, declaration = Board(state.consignment_sequence), state.declaration
            else:
                board = Board()
            # The check is of this station's microscope, which may well be where the file came from.
            return self._inspector.inspect(board, shot, bank, declaration, state.setup_trusted)

    def decide(self, specimen: int, decision: Decision) -> Record[Decision]:
        with self._writing() as writer:
            return writer.add(decision, specimen)

    def correct(
        self, entry: int, reason: str, replacement: Consignment | Specimen | Decision | None = None
    ) -> Record[Correction]:
        """Add a remark to any entry, or say what it should have held. Nothing is overwritten."""
        if not reason.strip():
            raise Refusal(Message("Give the reason for the correction."))
        if isinstance(replacement, Consignment):
            self.taxa.resolve(replacement.declaration)
        with self._writing() as writer:
            return writer.add(Correction(reason, replacement), entry)

    def check(self, block: str) -> CheckResult:
        """Test the set-up on a block of a known species. A `Refusal` may ask for another picture of it first."""
        bank = self._bank_for_camera()
        if not bank.taxa.resolve(Declaration((block,))).matches:
            raise Refusal(Message("{taxon} is not in this bank.", {"taxon": block}))
        shot = self._microscope.shoot()
        with self._turn():
            result = self._inspector.check(block, shot, bank, drawn=self.driver.simulated)
            if not (result.passed or result.saved):
                self._log_state.note_unsaved_failure()
            self._board = None
        self.refresh()
        return result

    def measure_scale(self) -> float:
        """The width of the picture in millimetres, from a ruler under the lens. `set_scale` stores it."""
        image = self._microscope.shoot().capture.image
        try:
            return round(measure_field_width(image), 3)
        except ImageError as error:
            raise Refusal(NO_RULER) from error

    def set_scale(self, field_width_mm: float) -> None:
        self._microscope.set_scale(field_width_mm)
        self.refresh()

    def collect(self, label: str, specimen: str) -> collection.Collected:
        """Capture a reference picture of a known tree. Needs no bank."""
        place = collection.place_for(label, specimen)
        shot = self._microscope.shoot()
        width = shot.capture.field_width_mm
        setup = Description(simulated=self.driver.simulated, camera=shot.camera, field_width_mm=width)
        with self._turn():
            return collection.collect(station_home(), place, shot.capture.image, setup)

    def sync(self, progress: Callable[[int, int], None] = lambda *_: None) -> SyncStatus:
        """Fetch the newest bank now; findings go on meanwhile. `progress` gets the bytes fetched and needed."""
        from edge_app.installed.sync.update import sync  # python-tuf is slow to import

        outcome = sync(load_settings().sync, progress=progress)
        self.refresh()
        return outcome

    def refresh(self) -> None:
        """Bring the status up to date now. It is anyway, every second and after each command."""
        with self._refreshing:
            if self._stop.is_set():
                return
            self._banks.refresh()
            bank = self._banks.loaded
            misfit = bank.misfit(self.driver) if bank else None
            self._status = Status(
                **vars(self._read_log_state()),
                name=self.log.station,
                camera=self._microscope.feed.state,
                camera_name=self.driver.name,
                field_width_mm=self._microscope.field_width_mm(),
                bank=bank,
                bank_problem=misfit or self._banks.problem,
                bank_fits=bank is not None and misfit is None,
                sync=read_status(),
                space=read_space(self.log),
                unprotected=self.driver.live and self.settings.backup.folder is None,
                clock_synchronised=clock_synchronised(),
                temperature_celsius=read_temperature(),
            )
            self._refreshed = time.monotonic()

    def _keep_up(self) -> None:
        while not self._stop.wait(REFRESH_SECONDS):
            try:
                self.refresh()
            except Exception:  # The next round may fare better; if none does, `stalled_seconds` says so.
                logger.exception("cannot refresh the station's status")

    @contextmanager
    def _turn(self) -> Iterator[LogState]:
        with self._judging:
            if self._stop.is_set():
                raise Refusal(Message("The station is shutting down."))
            self._judging_since = time.monotonic()
            try:
                yield self._read_log_state()
            finally:
                self._judging_since = None

    @contextmanager
    def _writing(self) -> Iterator[Writer]:
        with self.log.writing(on_duty(self.log.last_shift())) as writer:
            yield writer
        self.refresh()

    def _read_log_state(self) -> LogState:
        bank = self._banks.loaded
        return self._log_state.read(practice=bank.simulated if bank else self.driver.simulated)

    def _open_consignment(self) -> int:
        if consignment := self.log.open_consignment():
            return consignment.sequence
        raise Refusal(Message("No consignment is open."))

    def _current_board(self) -> tuple[Board, LoadedBank]:
        board = self._board
        if board is None or board[0].consignment != self._read_log_state().consignment_sequence:
            raise Refusal(Message("There is no board to add a spot to. Capture it as a new board."))
        return board

    def _bank_for_camera(self) -> LoadedBank:
        bank = self._banks.require()
        if misfit := bank.misfit(self.driver):
            raise Refusal(misfit)
        return bank

    @cached_property
    def _shipped_taxa(self) -> BankTaxa:
        return BankTaxa(Taxonomy.shipped(), ())
