"""What every screen has: a title bar, a line for notices, and its keys."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from edge_app.cameras.state import CameraFault
from edge_app.errors import EndgrainError, Refusal
from edge_app.station import LiveStation
from edge_app.text import Message
from edge_app.tui.language import _
from edge_app.tui.look import BAD, CAUTION, text
from edge_app.tui.widgets.keybar import Key, KeyBar, pair

if TYPE_CHECKING:
    from edge_app.tui.app import ConsoleApp

ResultT = TypeVar("ResultT")
Value = TypeVar("Value")


class Page(Screen[ResultT], inherit_bindings=False):
    """A screen gives its `heading`, `body` and `keys`, and calls `refresh_frame` when the first or last changes."""

    def __init__(self) -> None:
        super().__init__()
        self.busy = False
        self._heading, self._flags = Static(id="heading"), Static(id="flags")
        self.notice, self._keybar = Static(id="notice"), KeyBar()
        self.notice.display = False

    @property
    def shell(self) -> "ConsoleApp":
        return cast("ConsoleApp", self.app)

    @property
    def station(self) -> LiveStation:
        return self.shell.station

    def heading(self) -> str:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def keys(self) -> list[Key]:
        raise NotImplementedError

    def tick(self) -> None:
        """Called a few times a second while this screen is in front."""

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield self._heading
            yield self._flags
        with Vertical(id="body"):
            yield from self.body()
        yield self.notice
        yield self._keybar

    def on_screen_resume(self) -> None:
        self.refresh_frame()

    def on_resize(self, resize: events.Resize) -> None:
        """Textual answers a resize with another, so a size that changes during start-up would flip for ever."""
        if resize.size != self.app.size:
            resize.prevent_default()

    def refresh_frame(self) -> None:
        for widget, content in ((self._heading, text(self.heading())), (self._flags, self.shell.flags())):
            if widget.content != content:
                widget.update(content)
        self._keybar.show(self.keys())

    def press(self, name: str) -> bool:
        """Act on a key, if it is one of this screen's. Caps Lock changes nothing."""
        key = next((key for key in self.keys() if key.name == name.lower()), None)
        if key and not self.busy:
            self.say("")
            key.act()
        return key is not None

    def back(self) -> Key:
        return Key("escape", _("Back"), self.dismiss)

    def scrolling(self, scroller: VerticalScroll) -> list[Key]:
        """Keys to page through what does not fit, if anything."""

        def step(pages: int) -> None:
            scroller.scroll_relative(y=pages * (scroller.size.height - 1), animate=False)

        return pair("pageup", "pagedown", _("More"), step) if scroller.max_scroll_y else []

    def say(self, notice: str, style: str = CAUTION) -> None:
        """Stays until the next key."""
        if notice or self.notice.display:
            self.notice.update(text((notice, style)))
            self.notice.display = bool(notice)

    def attempt(self, work: Callable[[], Value], then: Callable[[Value], Any], waiting: str = "") -> None:
        """Do slow work off the screen's thread, then use its result or show why it failed.

        This screen's keys wait meanwhile, so nothing is recorded twice and no result arrives unseen.
        """

        async def run() -> None:
            try:
                value = await asyncio.to_thread(work)
            except (EndgrainError, OSError) as error:
                self.busy = False
                self.failed(error)
            else:
                self.busy = False
                self.say("")
                then(value)
            self.refresh_frame()

        self.busy = True
        self.say(waiting)
        self.run_worker(run(), group="attempt", exclusive=True)

    def failed(self, error: Exception) -> None:
        self.say(_(explain(error)), BAD)


def explain(error: Exception) -> Message:
    if isinstance(error, CameraFault):
        return error.state.message
    return error.message if isinstance(error, Refusal) else Message("That did not work: {cause}", {"cause": str(error)})
