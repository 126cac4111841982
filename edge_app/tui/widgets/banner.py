"""The part of a finding that is read from a metre away."""

from rich.text import Text
from textual.geometry import Size
from textual.widget import Widget

from edge_app.tui.language import _
from edge_app.tui.look import ROOMY_ROWS, STRONG, Signal, lines, text
from edge_app.tui.terminal import Terminal
from edge_app.tui.widgets.lettering import lettering


class Banner(Widget):
    """A signal in large letters on its colour, over a line or two of ordinary ones."""

    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self._half_blocks = not terminal.basic
        self.signal: Signal | None = None
        self.remarks: list[str] = []

    def show(self, signal: Signal | None, *remarks: str) -> None:
        self.signal, self.remarks, self.display = signal, [remark for remark in remarks if remark], signal is not None
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def render(self) -> Text:
        return lines(*self._rows(self.size.width))

    def _rows(self, width: int) -> list[Text]:
        if self.signal is None:
            return []
        roomy = self.screen.size.height >= ROOMY_ROWS
        large = lettering(_(self.signal.words), width - 2, tall=roomy, half_blocks=self._half_blocks)
        small = [row.plain for row in text("  ·  ".join(self.remarks)).wrap(self.app.console, width - 2)][:2]
        if roomy and self.remarks:
            claim = lettering(self.remarks[0], width - 2, tall=False, half_blocks=True)
            large += claim if self._half_blocks and len(claim) > 1 else []
        # The Linux console's yellow background is brown, on which black is lost.
        brown = not self._half_blocks and self.signal.colour == "yellow"
        style = f"{STRONG} on yellow" if brown else self.signal.style
        if roomy:
            rows = [(row, style) for row in (*([] if self._half_blocks else [""]), *large, "", *small, "")]
        elif self._half_blocks:
            rows = [(row, style) for row in (*large, *small)]
        else:  # Whole cells leave no room for a margin, without which the letters would run into their surroundings.
            rows = [*((row, self.signal.lettering) for row in large), *((row, style) for row in small)]
        padded = [text(row) for row in rows]
        for row, (_piece, row_style) in zip(padded, rows, strict=True):
            row.align("center", width)
            row.stylize(row_style)
        return padded
