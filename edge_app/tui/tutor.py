"""Leading an officer through the demo's lessons."""

from typing import Any

from rich.console import RenderableType

from edge_app.cameras.simulated import SimulatedCamera
from edge_app.recognition.finding import Advice
from edge_app.station import Inspection
from edge_app.tui.language import _
from edge_app.tui.lessons import CAUTION, LESSONS, Lesson
from edge_app.tui.look import STRONG, lines
from edge_app.tui.page import Page
from edge_app.tui.screens.consignment import ConsignmentForm
from edge_app.tui.stage import SimulatedStage
from edge_app.tui.text_page import TextPage, language_key
from edge_app.tui.widgets.keybar import Key


class Tutor(SimulatedStage):
    """Starts the next lesson whenever no consignment is open. After the last, the officer practises freely."""

    def __init__(self, camera: SimulatedCamera) -> None:
        super().__init__(camera)
        self._number = self._board = 0
        self._lesson: Lesson | None = None

    def lead(self, aim: Page[Any]) -> bool:
        if self._number > len(LESSONS) or aim.station.status().consignment:
            return False
        self._lesson = LESSONS[self._number] if self._number < len(LESSONS) else None
        self._number, self._board = self._number + 1, 0
        self.restore()
        aim.app.push_screen(LessonScreen(self._lesson, self._number), self._go_on)
        return True

    def next_board(self) -> None:
        self._board += 1
        self.restore()

    def restore(self) -> None:
        if self._lesson:
            self._lesson.place(self.camera, self._board)
        else:
            self.camera.next_board()

    def coach(self, inspection: Inspection, board: int) -> str:
        if self._lesson is None:
            return ""
        if board < len(self._lesson.boards):
            return _("Demo: press N for the next board.")
        if inspection.finding.advice is Advice.REFER:
            return _("Demo: press D to record your decision, then E to end the consignment.")
        return _("Demo: press E to end the consignment.")

    def _go_on(self, followed: bool | None) -> None:
        if not followed:
            self._number, self._lesson = len(LESSONS) + 1, None


class LessonScreen(TextPage[bool]):
    """With no lesson, the last word."""

    def __init__(self, lesson: Lesson | None, number: int) -> None:
        super().__init__()
        self._lesson, self._number = lesson, number

    def heading(self) -> str:
        return _("Demo {number} of {count}", number=self._number, count=len(LESSONS)) if self._lesson else _("Demo")

    def content(self) -> RenderableType:
        if self._lesson is None:
            onward = _("Practise as you like: H shows your records, and M the rest. For real work, run: endgrain")
            return lines((_("That is the whole job."), STRONG), "", onward, "", _(CAUTION))
        steps = _("Enter shows the papers, already filled in. Press F2 to start, then Space to capture a board.")
        return lines((_(self._lesson.title), STRONG), "", _(self._lesson.story), "", steps, "", _(CAUTION))

    def keys(self) -> list[Key]:
        practise = Key("escape" if self._lesson else "enter", _("Practise freely"), self.dismiss)
        begin = [Key("enter", _("Start"), self._begin)] if self._lesson else []
        return [*begin, practise, language_key(self), Key("q", _("Quit"), self.shell.leave)]

    def _begin(self) -> None:
        def opened(saved: bool | None) -> None:
            if saved:
                self.dismiss(True)

        self.app.push_screen(ConsignmentForm(self._lesson.papers if self._lesson else None), opened)
