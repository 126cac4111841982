"""What this terminal can draw."""

import logging
import os
import sys
import termios
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from rich.console import Console

if TYPE_CHECKING:
    from textual_image.widget import BaseImage  # type: ignore[attr-defined]

SMALLEST = 24, 80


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
    if not all(os.get_terminal_size()):  # A serial line. Textual would spin, and textual-image divide by zero.
        termios.tcsetwinsize(sys.stdout, SMALLEST)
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
