"""Every board that this station has judged, newest first."""

import asyncio

from textual import work

from edge_app.errors import EndgrainError
from edge_app.presentation import wording
from edge_app.records.cases import Case, Query
from edge_app.records.history import PAGE
from edge_app.tui.language import _
from edge_app.tui.look import SIGNALS
from edge_app.tui.screens.case import CaseScreen
from edge_app.tui.search_page import SearchPage
from edge_app.tui.widgets.cursor_table import Cell, CursorTable

TYPING_SECONDS = 0.1


class HistoryScreen(SearchPage):
    def __init__(self) -> None:
        super().__init__(CursorTable(_("Time"), _("Consignment"), _("Wood"), _("Advice"), _("Decision")))
        self.cases: list[Case] = []
        self._more = False

    def heading(self) -> str:
        return wording.joined(_("History"), _("search by reference, container, name, seal or officer"))

    def search(self) -> None:
        self._more = False
        self._fetch([], PAGE + self.table.cursor)

    def move(self, step: int) -> None:
        super().move(step)
        if self._more and self.table.cursor + self.table.page_length >= len(self.cases):
            self._more = False
            self._fetch(self.cases, PAGE)

    def open(self) -> None:
        """Read afresh, since the list may be older than a decision."""
        specimen = self.cases[self.table.cursor].specimen.sequence
        self.attempt(lambda: self.station.log.case(specimen), lambda case: self.app.push_screen(CaseScreen(case)))

    @work(exclusive=True, group="search")
    async def _fetch(self, newer: list[Case], limit: int) -> None:
        await asyncio.sleep(TYPING_SECONDS)  # The next key cancels this, so a scan makes one search.
        query, before = Query(text=self.field.entered), newer[-1].specimen.sequence if newer else None
        try:
            found = await asyncio.to_thread(self.station.log.cases, query, before=before, limit=limit)
        except EndgrainError as error:
            self.failed(error)
            return
        self.cases, self._more = newer + found, len(found) == limit
        self.table.show([*map(_cells, self.cases)], _("Nothing matches.") if query.text else _("No boards yet."))


def _cells(case: Case) -> list[Cell]:
    papers, finding = case.consignment and case.consignment.entry, case.finding
    signal = finding and SIGNALS[finding.advice]
    return [
        wording.moment(case.specimen.time),
        papers.reference or papers.container if papers else "",
        wording.wood(_, finding) if finding else "",
        (_(signal.words), signal.lettering) if signal else "",
        wording.action(_, case.decision.action) if case.decision else "",
    ]
