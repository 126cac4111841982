"""The capture and a reference, as large as the screen allows."""

from textual.app import ComposeResult

from edge_app.presentation import wording
from edge_app.presentation.wording import percent
from edge_app.tui.language import _
from edge_app.tui.page import Page
from edge_app.tui.widgets.finding_view import FindingView
from edge_app.tui.widgets.keybar import Key, pair
from edge_app.tui.widgets.picture_pair import PicturePair


class PicturesScreen(Page[None]):
    def __init__(self, view: FindingView) -> None:
        super().__init__()
        self._view = view

    def heading(self) -> str:
        chosen = self._view.candidate
        return wording.joined(chosen.name, percent(chosen.probability), wording.cites(chosen.cites)) if chosen else ""

    def body(self) -> ComposeResult:
        self.pictures = PicturePair(self.shell.terminal)
        yield self.pictures

    def keys(self) -> list[Key]:
        return [
            *pair("up", "down", _("Candidate"), self._choose),
            *pair("left", "right", _("Other references"), self._turn),
            self.back(),
        ]

    def on_mount(self) -> None:
        self._enlarge()

    def _choose(self, step: int) -> None:
        self._view.choose(step)
        self._enlarge()

    def _turn(self, step: int) -> None:
        self._view.turn(step)
        self._enlarge()

    def _enlarge(self) -> None:
        small, large = self._view.pictures, self.pictures
        for source, target in ((small.left, large.left), (small.right, large.right)):
            target.show(source.picture.image, *source.title)
