"""The keys that work now. A screen lists them once, so that what is shown and what acts cannot differ."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.widget import Widget

from edge_app.text import Message
from edge_app.tui.language import _
from edge_app.tui.look import KEY, lines, text

_CAPS = {
    "space": Message("Space"),
    "enter": Message("Enter"),
    "escape": Message("Esc"),
    "pagedown": Message("PgDn"),
}
_ARROWS = {"down": "↑↓", "right": "←→"}


class Key(NamedTuple):
    name: str
    label: str
    """Empty for the other half of a pair, such as up beside down."""
    act: Callable[[], object]

    @property
    def cap(self) -> str:
        return _(_CAPS[self.name]) if self.name in _CAPS else _ARROWS.get(self.name, self.name.upper())


def pair(back: str, forward: str, label: str, step: Callable[[int], object]) -> list[Key]:
    return [Key(forward, label, lambda: step(1)), Key(back, "", lambda: step(-1))]


class KeyBar(Widget):
    """Wraps onto as many lines as it needs. A touch or click on a key presses it."""

    _entries: Sequence[tuple[str, str, str]] = ()

    def show(self, keys: Sequence[Key]) -> None:
        entries = [(key.name, key.cap, key.label) for key in keys if key.label]
        if entries != self._entries:
            self._entries = entries
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def render(self) -> Text:
        return lines(*self._rows(self.size.width))

    def on_click(self, click: events.Click) -> None:
        if name := click.style.meta.get("key"):
            self.app.simulate_key(name)

    def _rows(self, width: int) -> list[Text]:
        rows: list[Text] = []
        for name, cap, label in self._entries:
            entry = text((f" {cap} ", KEY), f" {label}")
            entry.stylize(Style(meta={"key": name}))
            if rows and rows[-1].cell_len + 2 + entry.cell_len <= width:
                rows[-1] = text(rows[-1], "  ", entry)
            else:
                rows.append(entry)
        return rows
