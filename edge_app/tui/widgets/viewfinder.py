"""The live picture, with its meters and one plain hint."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from edge_app.arrays import Image
from edge_app.imaging.quality import Fault, Quality
from edge_app.text import Message
from edge_app.tui.language import _
from edge_app.tui.look import BAD, CAUTION, GOOD, LABEL, bar, fitted, lines, text
from edge_app.tui.terminal import Terminal
from edge_app.tui.widgets.picture import CellPicture


class Viewfinder(Horizontal):
    """`panel`, under the meters, is the screen's to fill."""

    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self.picture = CellPicture(terminal)
        self.meters, self.hint, self.panel = Static(id="meters"), Static(id="hint"), Static(id="panel")

    def compose(self) -> ComposeResult:
        yield self.picture
        with Vertical(id="side"):
            yield self.meters
            yield self.hint
            yield self.panel

    def show(self, image: Image, quality: Quality) -> None:
        self.picture.show(image)
        self._show_meters(quality)
        self.show_hint(_(quality.hint or Message("The picture is good.")), CAUTION if quality.hint else GOOD)

    def show_fault(self, remedy: str) -> None:
        """No picture at all, so that the last one cannot pass for live."""
        self.picture.show(None)
        self._show_meters(Quality(0, 0, None))
        self.show_hint(remedy, BAD)

    def _show_meters(self, quality: Quality) -> None:
        readings = {
            _("Focus"): (quality.focus, quality.fault in (Fault.OUT_OF_FOCUS, Fault.BLANK)),
            _("Light"): (quality.light, quality.fault in (Fault.DARK, Fault.GLARE)),
        }
        label = max(map(len, readings)) + 1
        width = self.meters.size.width - label
        rows = (
            text((fitted(name, label), LABEL), bar(share, width, CAUTION if poor else GOOD))
            for name, (share, poor) in readings.items()
        )
        self.meters.update(lines(next(rows), "", next(rows)), layout=False)

    def show_hint(self, hint: str, style: str) -> None:
        if self.hint.content != (shown := text((hint, style))):
            self.hint.update(shown)
