"""What forms are made of."""

import re
from collections.abc import Callable, Mapping, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Static

from edge_app import limits
from edge_app.text import printable
from edge_app.tui.look import KEY, STRONG, lines, text


class Field(Input):
    """One line of text, typed, scanned or pasted."""

    def __init__(self, value: str = "", *, id: str | None = None) -> None:
        super().__init__(_one_line(value), id=id, compact=True, max_length=limits.TEXT_CHARACTERS)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(_one_line(text), start, end)

    def fill(self, value: str) -> None:
        self.replace(value, 0, len(self.value))

    @property
    def entered(self) -> str:
        return self.value.strip()


class NameField(Field):
    """Names parted by commas or semicolons. Completions of the last are offered, and never taken unasked."""

    def __init__(self, value: str, complete: Callable[[str], Sequence[str]], *, id: str | None = None) -> None:
        super().__init__(value, id=id)
        self._complete = complete
        self._stem, self._taken, self._offers = "", self.value, list[str]()

    def offers(self) -> list[str]:
        """The one that `take` would put in comes first."""
        if self.value != self._taken:
            last = re.split("[;,]", self.value)[-1].lstrip()
            self._stem, self._taken = self.value.removesuffix(last), self.value
            self._offers = [name for name in self._complete(last) if name != last] if last else []
        return self._offers

    def take(self) -> None:
        """Put in the first offer; asked again, the next."""
        if offers := self.offers():
            self._offers = [*offers[1:], offers[0]]
            self._taken = _one_line(self._stem + offers[0])
            self.fill(self._taken)

    def action_cursor_right(self, select: bool = False) -> None:
        if self.cursor_at_end and self.selection.is_empty and not select:
            self.take()
        else:
            super().action_cursor_right(select)


class Choice(Widget, can_focus=True):
    """One of a few values, turned with the arrows. A `listed` one shows them all, and takes their numbers too."""

    def __init__(self, options: Mapping[str, str], value: str, *, listed: bool = False, id: str | None = None) -> None:
        super().__init__(id=id)
        self._options, self._listed, self.value = options, listed, value
        self.set_class(not listed, "turned")
        self.styles.height = len(options) if listed else 1

    def on_key(self, event: events.Key) -> None:
        values = list(self._options)
        if step := {"left": -1, "right": 1, "space": 1}.get(event.key):
            place = values.index(self.value) + step if self.value in values else 0
            self.value = values[place % len(values)]
        elif self._listed and event.character in (numbered := {str(n): value for n, value in enumerate(values, 1)}):
            self.value = numbered[event.character]
            self.screen.focus_next()
        self.refresh()

    def render(self) -> Text:
        if not self._listed:
            return text(f"← {self._options[self.value]} →")
        return lines(
            *(
                text((f" {number} ", KEY), (f" (•) {label}", STRONG) if value == self.value else f" ( ) {label}")
                for number, (value, label) in enumerate(self._options.items(), 1)
            )
        )


class Confirm(Static, can_focus=True):
    """A form's last stop, where Enter sends it. No scanner's Enter can, since this is not a text field."""


class FormRow(Horizontal):
    def __init__(self, label: str, control: Widget, hint: str = "") -> None:
        super().__init__()
        self._label, self.control, self.hint = label, control, hint

    def compose(self) -> ComposeResult:
        yield Static(text(self._label), classes="label")
        yield self.control


def _one_line(value: str) -> str:
    return printable(value).replace("\n", " ")
