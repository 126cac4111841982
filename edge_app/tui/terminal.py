"""What this terminal can draw."""

import logging
import os
import sys
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from rich.console import Console

if TYPE_CHECKING:
    from textual_image.widget import BaseImage  # type: ignore[attr-defined]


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
    """Whether all three streams are a terminal: Textual needs stdin and stderr, and a piped stdout wants text."""
    return sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def probe() -> Terminal:
    """Detect the terminal's colours and graphics. Call it before Textual starts, which would swallow the replies."""
    kind = os.environ.get("TERM", "")
    system = Console().color_system
    if kind == "linux" or system not in ("truecolor", "256"):
        return Terminal(Colours.BASIC)
    colours = Colours.FULL if system == "truecolor" else Colours.INDEXED
    # A multiplexer may claim Sixel and then show a placeholder. A serial line has no size, which textual-image needs.
    plain = kind.startswith(("tmux", "screen")) or not all(os.get_terminal_size())
    return Terminal(colours, None if plain else _graphics())


def _graphics() -> "type[BaseImage] | None":
    logging.getLogger("textual_image").setLevel(logging.ERROR)  # it warns when a query goes unanswered
    from textual_image import renderable

    if renderable.Image not in (renderable.SixelImage, renderable.TGPImage):
        return None
    from textual_image.widget import Image

    return Image
