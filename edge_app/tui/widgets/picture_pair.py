"""A capture beside a reference picture."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from edge_app.arrays import Image
from edge_app.bank.bank import Bank
from edge_app.errors import EndgrainError
from edge_app.imaging.load import decode_image
from edge_app.tui.language import _
from edge_app.tui.look import text
from edge_app.tui.terminal import Terminal
from edge_app.tui.widgets.picture import Picture


class Captioned(Vertical):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self.title = "", ""
        self.caption, self.picture = Static(classes="caption"), Picture(terminal)

    def compose(self) -> ComposeResult:
        yield self.caption
        yield self.picture

    def show(self, image: Image | None, caption: str, name: str = "") -> None:
        """The name joins the caption where there is room."""
        self.title = caption, name
        self.picture.show(image)
        self.on_resize()

    def on_resize(self) -> None:
        caption, name = self.title
        whole = f"{caption} ({name})"
        self.caption.update(text(whole if name and len(whole) <= self.size.width else caption), layout=False)

    def show_reference(self, bank: Bank | None, label: str, turn: int, name: str) -> None:
        """One of a class's pictures. `turn` goes round them."""
        try:
            pictures = bank.pictures(label) if bank else []
            image = decode_image(pictures[turn % len(pictures)], label) if pictures else None
        except EndgrainError:  # The finding stands without its picture.
            image = None
        if image is None:
            self.show(None, _("No reference picture"))
        else:
            place = _("Reference {number}/{count}", number=turn % len(pictures) + 1, count=len(pictures))
            self.show(image, place, name)


class PicturePair(Horizontal):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self.left, self.right = Captioned(terminal), Captioned(terminal)

    def compose(self) -> ComposeResult:
        yield self.left
        yield self.right
