"""The finding just made. Space does nothing here: the officer must say whether the next picture is of this board."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from edge_app.errors import LogError
from edge_app.locale import _
from edge_app.records.cases import Case
from edge_app.records.entries import Specimen
from edge_app.records.history import History
from edge_app.station import Inspection
from edge_app.tui import words
from edge_app.tui.board_page import BoardPage
from edge_app.tui.look import BAD
from edge_app.tui.widgets.keybar import Key


class Next(Enum):
    BOARD = auto()
    SPOT = auto()
    END = auto()


@dataclass(frozen=True)
class Judged:
    inspection: Inspection
    case: Case | None = None
    board: int = 0
    """Its place in the consignment, from 1; 0 outside one."""

    @classmethod
    def of(cls, inspection: Inspection, log: History) -> "Judged":
        if inspection.specimen is None:
            return cls(inspection)
        try:
            boards = log.children(inspection.consignment, Specimen) if inspection.consignment else []
            place = sum(board.sequence <= inspection.specimen for board in boards)
            return cls(inspection, log.case(inspection.specimen), place)
        except LogError:  # The finding is shown all the same.
            return cls(inspection)


class FindingScreen(BoardPage[Next]):
    judged: Judged | None = None

    def __init__(self, watch: Callable[[], None]) -> None:
        super().__init__()
        self._watch = watch

    def show(self, judged: Judged) -> None:
        self.judged, self.case, self.busy = judged, judged.case, False
        inspection = judged.inspection
        record = self.record(judged.case) if judged.case else ()
        self.view.show(inspection.finding, inspection.image, inspection.bank.bank, *record)
        self.query_one("#top").set_class(not inspection.saved, "alarm")
        if inspection.not_saved:
            self.say(_(inspection.not_saved), BAD)
        elif not inspection.finding.candidates:
            self.say(_("Press A to try this board again."))
        elif inspection.finding.another_spot:
            self.say(_("Another spot could settle this: press A and move along the same board."))
        else:
            self.say(self.shell.hands.coach(inspection, judged.board))
        self.refresh_frame()

    def heading(self) -> str:
        if self.judged is None:
            return ""
        inspection, consignment = self.judged.inspection, self.station.status().consignment
        return words.joined(
            _("Saved") if inspection.saved else _("NOT SAVED"),
            _("Board {number}", number=self.judged.board) if self.judged.board else "",
            _("Spots: {count}", count=inspection.spots) if inspection.spots > 1 else "",
            words.title(consignment),
        )

    def keys(self) -> list[Key]:
        in_consignment = self.judged and self.judged.inspection.consignment
        return [
            Key("n", _("Next board"), lambda: self.dismiss(Next.BOARD)),
            Key("a", _("Another spot"), lambda: self.dismiss(Next.SPOT)),
            *self.board_keys(),
            *([Key("e", _("End consignment"), lambda: self.dismiss(Next.END))] if in_consignment else []),
            Key("escape", "", lambda: self.dismiss(Next.BOARD)),
            Key(
                "space", "", lambda: self.say(_("First press N for the next board, or A for another spot of this one."))
            ),
        ]

    def tick(self) -> None:
        if not self.busy:
            self._watch()
