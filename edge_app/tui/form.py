"""A screen of fields. Enter moves on and never sends from a field, because a barcode scanner ends with it."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from edge_app.tui.language import _
from edge_app.tui.look import CAUTION, KEY, STRONG, lines, text
from edge_app.tui.page import Page, ResultT
from edge_app.tui.widgets.fields import Confirm, Field, FormRow, NameField
from edge_app.tui.widgets.keybar import Key


class FormPage(Page[ResultT | None]):
    """Dismissed with its result, or with None when cancelled."""

    AUTO_FOCUS = "FormRow Field, FormRow Choice"

    def __init__(self) -> None:
        super().__init__()
        self.help = Static(id="help")

    def introduction(self) -> str:
        return ""

    def rows(self) -> list[FormRow]:
        raise NotImplementedError

    def verb(self) -> str:
        return _("Save")

    def submit(self) -> None:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False, classes="form"):
            if introduction := self.introduction():
                yield Static(text(introduction), classes="introduction")
            yield from self.rows()
            yield FormRow("", Confirm(text(self.verb())))
        yield self.help

    def keys(self) -> list[Key]:
        confirming = isinstance(self.focused, Confirm)
        return [
            Key("enter", self.verb(), self._send) if confirming else Key("enter", _("Next field"), self.focus_next),
            Key("f2", self.verb(), self._send),
            Key("escape", _("Cancel"), self.dismiss),
            *(Key(name, "", self.focus_next) for name in ("tab", "down")),
            *(Key(name, "", self.focus_previous) for name in ("shift+tab", "up")),
        ]

    def reason_row(self, field: Field) -> FormRow:
        return FormRow(_("Reason"), field, _("Why the record is being corrected. The earlier entry is kept."))

    def save(self: "FormPage[bool]", work: Callable[[], object]) -> None:
        """If it fails, the form stays with all that was typed."""
        self.attempt(work, lambda _saved: self.dismiss(True))

    def on_descendant_focus(self) -> None:
        for row in self.query(FormRow):
            row.set_class(row.control is self.focused, "current")
        self.show_help()
        self.refresh_frame()

    def show_help(self) -> None:
        row = self.focused and self.focused.parent
        advice = [text(row.hint)] if isinstance(row, FormRow) and row.hint else []
        if isinstance(self.focused, NameField) and (offers := self.focused.offers()):
            advice = [text((" → ", KEY), " ", (offers[0], STRONG), *(f" · {offer}" for offer in offers[1:3]))]
        self.help.update(lines(*advice, *((remark, CAUTION) for remark in self.remarks())))

    def on_input_changed(self) -> None:
        self.show_help()

    def remarks(self) -> list[str]:
        """What the officer should know about the values as they stand."""
        return []

    def _send(self) -> None:
        """After the fields have taken the keys typed before this one."""

        def send() -> None:
            self.busy = False
            self.submit()

        self.busy = True
        self.call_after_refresh(send)
