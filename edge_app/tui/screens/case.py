"""A board from the history."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text

from edge_app.presentation import wording
from edge_app.records.cases import Case
from edge_app.tui.board_page import BoardPage
from edge_app.tui.form import FormPage
from edge_app.tui.language import _
from edge_app.tui.look import CAUTION, text
from edge_app.tui.screens.summary import SummaryScreen
from edge_app.tui.widgets.fields import Field, FormRow
from edge_app.tui.widgets.keybar import Key


class CaseScreen(BoardPage[None]):
    case: Case

    def __init__(self, case: Case) -> None:
        super().__init__()
        self.case = case

    def on_mount(self) -> None:
        if finding := self.case.finding:
            read = partial(self.station.evidence, self.case)
            self.attempt(read, lambda evidence: self.view.show(finding, *evidence, *self.record(self.case)))

    def heading(self) -> str:
        return wording.joined(_("History"), self.board_name())

    def board_name(self) -> str:
        return wording.joined(wording.moment(self.case.specimen.time), wording.title(_, self.case.consignment))

    def record(self, case: Case) -> Iterator[tuple[str, str | Text]]:
        for correction in case.corrections:
            who = wording.joined(wording.moment(correction.time), correction.officer)
            yield _("Correction"), text((correction.entry.reason, CAUTION), f" ({who})")
        yield from super().record(case)
        if judgement := case.judgement:
            entry, bank = _("entry {number}", number=case.specimen.sequence), judgement.entry.finding.bank[:8]
            yield _("Record"), wording.joined(judgement.officer, judgement.checkpoint, entry, f"{_('Bank')} {bank}")

    def keys(self) -> list[Key]:
        specimen = self.case.specimen
        keys = [Key("x", _("Correct"), lambda: self.app.push_screen(RemarkForm(specimen.sequence), self.reload))]
        if consignment := specimen.parent:
            keys.append(Key("s", _("Summary and report"), lambda: self._summarise(consignment)))
        return [*self.board_keys(), *keys, self.back()]

    def _summarise(self, consignment: int) -> None:
        self.app.push_screen(SummaryScreen(consignment), self.reload)


class RemarkForm(FormPage[bool]):
    def __init__(self, entry: int) -> None:
        super().__init__()
        self._entry = entry

    def heading(self) -> str:
        return _("Correct the record")

    def introduction(self) -> str:
        return _("Say what was wrong, such as a picture of the wrong board. The finding stays, with this beside it.")

    def rows(self) -> list[FormRow]:
        self._reason = Field()
        return [FormRow(_("Correction"), self._reason)]

    def submit(self) -> None:
        reason = self._reason.entered
        self.save(lambda: self.station.correct(self._entry, reason))
