"""A list under a search field. The field has the cursor first, so a scanned code searches and does nothing else."""

from textual.app import ComposeResult

from edge_app.tui.language import _
from edge_app.tui.page import Page
from edge_app.tui.widgets.cursor_table import CursorTable
from edge_app.tui.widgets.fields import Field, FormRow
from edge_app.tui.widgets.keybar import Key, pair


class SearchPage(Page[None]):
    AUTO_FOCUS = "Field"

    def __init__(self, table: CursorTable) -> None:
        super().__init__()
        self.table = table

    def search(self) -> None:
        """Fill the listing with what matches `self.field`."""
        raise NotImplementedError

    def open(self) -> None:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        self.field = Field()
        yield FormRow(_("Search"), self.field)
        yield self.table

    def keys(self) -> list[Key]:
        if self.focused is not self.table:
            enter = [Key("enter", _("Go to the list"), self._enter), Key("down", "", self._enter)]
            return [*enter, Key("tab", "", self._enter), self.back()]
        return [
            *([Key("enter", _("Open"), self.open)] if self.table.rows else []),
            *pair("up", "down", _("Choose"), self.move),
            *pair("pageup", "pagedown", "", lambda pages: self.move(pages * self.table.page_length)),
            Key("s", _("Search"), lambda: self.set_focus(self.field)),
            self.back(),
        ]

    def move(self, step: int) -> None:
        if step == -1 and self.table.cursor == 0:
            self.set_focus(self.field)
        self.table.move(step)

    def on_screen_resume(self) -> None:
        self.search()

    def on_input_changed(self) -> None:
        self.table.cursor = 0
        self.search()

    def on_descendant_focus(self) -> None:
        self.table.refresh()
        self.refresh_frame()

    def _enter(self) -> None:
        self.set_focus(self.table)
