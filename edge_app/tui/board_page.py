"""A screen about one board: its finding, and what the officer makes of it."""

from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult

from edge_app.presentation import wording
from edge_app.records.cases import Case
from edge_app.tui.language import _
from edge_app.tui.look import BAD, GOOD, STRONG, text
from edge_app.tui.page import Page, ResultT
from edge_app.tui.screens.decision import DecisionForm
from edge_app.tui.screens.pictures import PicturesScreen
from edge_app.tui.widgets.finding_view import FindingView
from edge_app.tui.widgets.keybar import Key, pair


class BoardPage(Page[ResultT]):
    view: FindingView
    case: Case | None = None
    """None if the board could not be saved."""

    def body(self) -> ComposeResult:
        self.view = FindingView(self.shell.terminal)
        yield self.view

    def board_name(self) -> str:
        raise NotImplementedError

    def record(self, case: Case) -> Iterator[tuple[str, str | Text]]:
        """What to show of the log beside the finding."""
        yield _("Caution"), text((wording.outdated(_, case), BAD))
        if case.decision:
            yield _("Decision"), text((wording.decision(_, case.decision), STRONG))
        if case.judgement:
            yield _("Declared"), wording.declared(_, case.judgement.entry.declaration)

    def board_keys(self) -> list[Key]:
        keys = []
        if self.case:
            keys.append(Key("d", _("Correct decision") if self.case.decision else _("Decision"), self._decide))
        if self.view.candidate:
            keys += pair("up", "down", _("Candidate"), self.view.choose)
            keys += pair("left", "right", "", self.view.turn)
            keys.append(Key("p", _("Pictures"), lambda: self.app.push_screen(PicturesScreen(self.view))))
        return keys + self.scrolling(self.view.scroller)

    def reload(self, saved: bool | None) -> None:
        """After a screen that may have added to this board's record."""

        def show(case: Case) -> None:
            self.case = case
            self.view.annotate(*self.record(case))
            self.say(_("Saved.") if saved else "", GOOD)

        if case := self.case:
            self.attempt(lambda: self.station.log.case(case.specimen.sequence), show)

    def _decide(self) -> None:
        if self.case:
            self.app.push_screen(DecisionForm(self.case, self.board_name()), self.reload)
