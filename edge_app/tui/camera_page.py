"""A screen with the live picture."""

from rich.console import RenderableType
from textual.app import ComposeResult

from edge_app.imaging.quality import assess
from edge_app.tui.language import _
from edge_app.tui.page import Page, ResultT
from edge_app.tui.widgets.viewfinder import Viewfinder

PREVIEW_SECONDS = 0.1


class CameraPage(Page[ResultT]):
    """A screen gives the `panel` that stands under the meters, and calls `refresh_panel` when that changes."""

    viewfinder: Viewfinder

    def panel(self) -> RenderableType:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        self.viewfinder = Viewfinder(self.shell.terminal)
        yield self.viewfinder

    def on_mount(self) -> None:
        self.set_interval(PREVIEW_SECONDS, self._preview)

    def on_screen_resume(self) -> None:
        self._preview()
        self.refresh_panel()

    def refresh_panel(self) -> None:
        self.viewfinder.panel.update(self.panel())

    def _preview(self) -> None:
        # While a capture is judged the picture rests, which leaves the processor to recognition.
        if self.shell.page is not self or self.busy or self.shell.connection.behind:
            return
        if (frame := self.station.preview()) is None:
            self.viewfinder.show_fault(_(self.station.status().camera.message))
        else:
            self.viewfinder.show(frame.image, assess(frame.image))
