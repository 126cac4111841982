"""What this terminal can draw, and noticing when it is gone."""

import logging
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from rich.console import Console

if TYPE_CHECKING:
    from textual_image.widget import BaseImage  # type: ignore[attr-defined]

STALL_SECONDS = 60.0


class Colours(Enum):
    FULL = auto()
    INDEXED = auto()
    """256 colours, of which only the greys are fine enough for a picture."""
    BASIC = auto()
    """16 colours. The Linux console is one of these, and Debian's fonts for it have no half blocks."""


@dataclass(frozen=True)
class Terminal:
    colours: Colours = Colours.FULL
    graphics: "type[BaseImage] | None" = None
    """The widget that draws real pixels, if the terminal speaks Sixel or Kitty's protocol."""

    @property
    def basic(self) -> bool:
        return self.colours is Colours.BASIC


def is_interactive() -> bool:
    """Textual reads standard input and draws on standard error; whoever redirects standard output wants text."""
    return sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def probe() -> Terminal:
    """Call before Textual starts, since it would swallow the terminal's answers."""
    kind = os.environ.get("TERM", "")
    system = Console().color_system
    if kind == "linux" or system not in ("truecolor", "256"):
        return Terminal(Colours.BASIC)
    colours = Colours.FULL if system == "truecolor" else Colours.INDEXED
    # A multiplexer may claim Sixel and then show a placeholder.
    return Terminal(colours, None if kind.startswith(("tmux", "screen")) else _graphics())


def _graphics() -> "type[BaseImage] | None":
    logging.getLogger("textual_image").setLevel(logging.ERROR)  # it warns when a query goes unanswered
    from textual_image import renderable

    if renderable.Image not in (renderable.SixelImage, renderable.TGPImage):
        return None
    from textual_image.widget import Image

    return Image


def keeps_up() -> bool:
    """Whether the terminal has taken what was drawn. Over a slow link the preview drops frames instead of lagging."""
    return bool(select.select([], [2], [], 0)[1])


def leave_on_hangup(release: Callable[[], None]) -> None:
    """Release the station and end the process once the terminal closes, or has taken no output for a minute.

    Textual cannot do this itself: it spins on a closed input and blocks on a dead output.
    """
    hung_up = threading.Event()
    signal.signal(signal.SIGHUP, lambda *_: hung_up.set())

    def watch() -> None:
        terminal = select.poll()
        terminal.register(2, select.POLLOUT)
        alive = time.monotonic()
        while not hung_up.wait(0.25) and time.monotonic() - alive < STALL_SECONDS:
            for _, events in terminal.poll(0):
                if events == select.POLLOUT:
                    alive = time.monotonic()
                else:
                    hung_up.set()
        try:
            release()
        finally:
            os._exit(128 + signal.SIGHUP)

    threading.Thread(target=watch, name="hang-up", daemon=True).start()
