"""A correction in words. Captures and findings cannot be changed, only remarked on."""

from edge_app.locale import _
from edge_app.tui.form import Form
from edge_app.tui.widgets.fields import Field, Row


class RemarkForm(Form[bool]):
    def __init__(self, entry: int) -> None:
        super().__init__()
        self._entry = entry

    def heading(self) -> str:
        return _("Correct the record")

    def introduction(self) -> str:
        return _("Say what was wrong, such as a picture of the wrong board. The finding stays, with this beside it.")

    def rows(self) -> list[Row]:
        self._reason = Field()
        return [Row(_("Correction"), self._reason)]

    def submit(self) -> None:
        reason = self._reason.entered
        self.save(lambda: self.station.correct(self._entry, reason))
