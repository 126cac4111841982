"""A screen that is read."""

from typing import Any

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from edge_app.config import set_setting
from edge_app.locale import LANGUAGES, Language
from edge_app.tui.language import language
from edge_app.tui.page import Page, ResultT
from edge_app.tui.widgets.keybar import Key


class TextPage(Page[ResultT]):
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


def language_key(page: TextPage[Any]) -> Key:
    """It names the next language in that language, for someone who cannot read the present one."""
    codes = list(LANGUAGES)
    following = codes[(codes.index(language().code) + 1) % len(codes)]

    def switch() -> None:
        page.shell.language = Language(following)
        page.redraw()
        page.attempt(lambda: set_setting(page.station.home, "station.language", following), lambda _settings: None)

    return Key("l", LANGUAGES[following], switch)
