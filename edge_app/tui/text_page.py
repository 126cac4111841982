"""A screen that is read."""

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from edge_app.tui.page import Page, Result


class TextPage(Page[Result]):
    """A screen gives its `content`, and calls `redraw` when that changes."""

    def __init__(self) -> None:
        super().__init__()
        self.scroller, self.sheet = VerticalScroll(can_focus=False, classes="sheet"), Static()

    def content(self) -> RenderableType:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        with self.scroller:
            yield self.sheet

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        self.sheet.update(self.content())
        self.refresh_frame()
