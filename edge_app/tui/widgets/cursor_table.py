"""A table with a cursor, whose columns share the width so that it never scrolls sideways."""

from collections.abc import Sequence
from typing import TypeAlias

from rich.text import Text
from textual.widget import Widget

from edge_app.tui.look import LABEL, fitted, lines, text

Cell: TypeAlias = str | tuple[str, str]
"""Text, or text and its style."""


class CursorTable(Widget, can_focus=True):
    def __init__(self, *headings: str) -> None:
        super().__init__()
        self._headings = headings
        self.rows: Sequence[Sequence[tuple[str, str]]] = ()
        self.cursor = self._top = 0
        self._empty = ""

    def show(self, rows: Sequence[Sequence[Cell]], empty: str) -> None:
        self.rows = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
        self._empty = empty
        self.move(0)

    def move(self, step: int) -> None:
        self.cursor = max(0, min(len(self.rows) - 1, self.cursor + step))
        self.refresh()

    @property
    def page_length(self) -> int:
        return max(1, self.size.height - 1)

    def render(self) -> Text:
        if not self.rows:
            return text(self._empty)
        self._top = min(self.cursor, max(self._top, self.cursor - self.page_length + 1))
        table = [[(heading, LABEL) for heading in self._headings], *self.rows[self._top : self._top + self.page_length]]
        widths = [max(len(cell) for cell, _style in column) for column in zip(*table, strict=True)]
        widths = [min(width, self.size.width) for width in widths]
        while sum(widths) + len(widths) > self.size.width and max(widths) > 1:
            widths[widths.index(max(widths))] -= 1
        gap = " " * max(1, min(3, (self.size.width - sum(widths)) // len(widths)))
        chosen = "black on cyan" if self.has_focus else ""
        return lines(
            *(
                text(
                    *(
                        (fitted(cell, width) + gap, chosen if chosen and place == self.cursor else style)
                        for (cell, style), width in zip(row, widths, strict=True)
                    )
                )
                for place, row in enumerate(table, self._top - 1)
            )
        )
