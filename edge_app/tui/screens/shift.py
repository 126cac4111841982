"""Who is on duty, and where."""

from edge_app.records.entries import Shift
from edge_app.tui.form import FormPage
from edge_app.tui.language import _
from edge_app.tui.widgets.fields import Field, FormRow


class ShiftForm(FormPage[bool]):
    def heading(self) -> str:
        return _("Start of shift")

    def introduction(self) -> str:
        return _("These go on every record of the shift. Confirm or change them.")

    def verb(self) -> str:
        return _("Confirm")

    def rows(self) -> list[FormRow]:
        last = record.entry if (record := self.station.status().shift) else Shift()
        self._officer, self._checkpoint = Field(last.officer), Field(last.checkpoint)
        return [FormRow(_("Officer"), self._officer), FormRow(_("Checkpoint"), self._checkpoint)]

    def submit(self) -> None:
        officer, checkpoint = self._officer.entered, self._checkpoint.entered
        self.save(lambda: self.station.start_shift(officer, checkpoint))
