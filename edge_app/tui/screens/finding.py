"""The finding just made. Space does nothing here: the officer must say whether the next picture is of this board."""

import time
from dataclasses import dataclass
from enum import Enum, auto

from edge_app.errors import LogError
from edge_app.presentation import wording
from edge_app.recognition.finding import Advice
from edge_app.records.cases import Case
from edge_app.records.entries import Specimen
from edge_app.records.history import History
from edge_app.station import Inspection
from edge_app.tui.board_page import BoardPage
from edge_app.tui.language import _
from edge_app.tui.look import BAD, WHICH_BOARD
from edge_app.tui.widgets.keybar import Key

PASSING_SECONDS = 2.5


class Next(Enum):
    BOARD = auto()
    SPOT = auto()
    END = auto()


@dataclass(frozen=True)
class JudgedBoard:
    inspection: Inspection
    case: Case | None = None
    board: int = 0
    """Its place in the consignment, from 1; 0 outside one."""

    @classmethod
    def of(cls, inspection: Inspection, log: History) -> "JudgedBoard":
        if inspection.specimen is None:
            return cls(inspection)
        try:
            boards = log.children(inspection.consignment, Specimen) if inspection.consignment else []
            place = sum(board.sequence <= inspection.specimen for board in boards)
            return cls(inspection, log.case(inspection.specimen), place)
        except LogError:  # The finding is shown all the same.
            return cls(inspection)

    @property
    def all_clear(self) -> bool:
        return self.inspection.finding.advice is Advice.NO_ACTION


class FindingScreen(BoardPage[Next]):
    """An all-clear must not stay up while another board lies under the lens, where it would pass for that board's."""

    judged: JudgedBoard | None = None
    _leaves_at: float | None = None

    def show(self, judged: JudgedBoard, *, automatic: bool = False) -> None:
        """With `automatic`, a saved and settled all-clear gives way to the live picture unless a key is pressed."""
        self.judged, self.case = judged, judged.case
        inspection = judged.inspection
        passing = automatic and judged.all_clear and inspection.saved and not inspection.finding.another_spot
        self._leaves_at = time.monotonic() + PASSING_SECONDS if passing else None
        record = self.record(judged.case) if judged.case else ()
        self.view.show(inspection.finding, inspection.image, inspection.bank.bank, *record)
        if judged.all_clear and judged.case and (outdated := wording.outdated(_, judged.case)):
            self.view.banner.show(WHICH_BOARD, outdated)
        self.query_one("#top").set_class(not inspection.saved, "alarm")
        if inspection.not_saved:
            remedy = _("Write the finding down, or press A to capture and save again.")
            self.say(f"{_(inspection.not_saved)}\n{remedy}", BAD)
        elif not inspection.finding.candidates:
            self.say(_("Press A to try this board again."))
        elif inspection.finding.another_spot:
            self.say(_("Another spot could settle this: press A and move along the same board."))
        else:
            self.say(self.shell.stage.coach(inspection, judged.board))
        self.refresh_frame()

    def heading(self) -> str:
        if self.judged is None:
            return ""
        inspection = self.judged.inspection
        return wording.joined(
            _("Saved") if inspection.saved else _("NOT SAVED"),
            _("Spots: {count}", count=inspection.spots) if inspection.spots > 1 else "",
            self.board_name(),
        )

    def board_name(self) -> str:
        """From the board's own record, since the service may have opened another consignment."""
        if not (self.judged and self.case):
            return ""
        number = self.judged.board
        return wording.joined(
            _("Board {number}", number=number) if number else "", wording.title(_, self.case.consignment)
        )

    def keys(self) -> list[Key]:
        in_consignment = self.judged and self.judged.inspection.consignment
        return [
            Key("n", _("Next board"), lambda: self.dismiss(Next.BOARD)),
            Key("a", _("Another spot"), lambda: self.dismiss(Next.SPOT)),
            *self.board_keys(),
            *([Key("e", _("End consignment"), lambda: self.dismiss(Next.END))] if in_consignment else []),
            Key("escape", "", lambda: self.dismiss(Next.BOARD)),
            Key("space", "", self._ask_which),
        ]

    def press(self, name: str) -> bool:
        self._leaves_at = None
        return super().press(name)

    def tick(self) -> None:
        if self._leaves_at and time.monotonic() > self._leaves_at:
            self._leaves_at = None
            self.dismiss(Next.BOARD)

    def _ask_which(self) -> None:
        """A warning is never covered, since Space may only have been held too long."""
        self.say(_("First press N for the next board, or A for another spot of this one."))
        if self.judged and self.judged.all_clear:
            self.view.banner.show(WHICH_BOARD, _("No new picture was taken. Below is the last finding."))
