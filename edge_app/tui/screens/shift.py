"""The start of a shift: confirming the officer and checkpoint, then checking the station on a known block."""

from rich.console import RenderableType
from textual.app import ComposeResult

from edge_app.errors import Refusal
from edge_app.presentation import wording
from edge_app.records.entries import Shift
from edge_app.station import CheckResult
from edge_app.text import Message
from edge_app.tui.camera_page import CameraPage
from edge_app.tui.form import Field, FormPage, FormRow, NameField
from edge_app.tui.language import _
from edge_app.tui.look import BAD, CAUTION, CHECK_SIGNALS, STRONG, lines
from edge_app.tui.page import Key
from edge_app.tui.widgets.banner import Banner


class ShiftForm(FormPage[bool]):
    HEADING = Message("Start of shift")
    INTRODUCTION = Message("These go on every record of the shift. Confirm or change them.")
    SUBMIT_LABEL = Message("Confirm")

    def rows(self) -> list[FormRow]:
        last = record.entry if (record := self.station.status().shift) else Shift()
        self._officer, self._checkpoint = Field(last.officer), Field(last.checkpoint)
        return [FormRow(_("Officer"), self._officer), FormRow(_("Checkpoint"), self._checkpoint)]

    def submit(self) -> None:
        officer, checkpoint = self._officer.entered, self._checkpoint.entered
        self.save(lambda: self.station.start_shift(officer, checkpoint))


class CheckScreen(CameraPage[None]):
    """Checks that the station still recognises a block of a known species."""

    HEADING = Message("Check on a known block")
    _block = _request = ""
    _result: CheckResult | None = None

    def on_mount(self) -> None:
        last = self.station.status().check
        self._use(last.entry.block if last else self.app.stage.known_block)

    def body(self) -> ComposeResult:
        self._banner = Banner(self.app.terminal)
        yield self._banner
        yield from super().body()

    def panel(self) -> RenderableType:
        if self._result:
            return lines((_(self._result.reason), STRONG))
        if self._request:
            return lines((self._request, CAUTION))
        task = _("Put the block of {block} under the microscope and press Space.", block=self._block)
        return lines(
            (task if self._block else _("Press B and name the species of your known block."), STRONG),
            "",
            _("Refocusing can change the magnification. After a failed check, no claim is judged until one passes."),
        )

    def keys(self) -> list[Key]:
        passed = self._result and self._result.passed
        return [
            *([Key("enter", _("Done"), self.leave)] if passed else []),
            *([Key("space", _("Check"), self._check)] if self._block else []),
            Key("b", _("Name the block"), lambda: self.app.push_screen(BlockForm(self._block), self._use)),
            Key("escape", "" if passed else _("Back") if self._result else _("Skip"), self.leave),
        ]

    def _use(self, block: str | None) -> None:
        if block:
            self._block = block
            self.app.stage.place(block)
        self._forget_result()

    def failed(self, error: Exception) -> None:
        if not isinstance(error, Refusal):
            return super().failed(error)
        self._request = _(error.message)  # Usually a request for another picture, so not shown as an error.
        self.app.stage.another_spot()
        return self.refresh_panel()

    def _forget_result(self) -> None:
        self._result, self._request = None, ""
        self._banner.show(None)
        self.refresh_panel()

    def _check(self) -> None:
        self._forget_result()
        self.attempt(lambda: self.station.check(self._block), self._show)
        self.viewfinder.show_hint(_("Identifying…"), STRONG)

    def _show(self, result: CheckResult) -> None:
        self._result = result
        self._banner.show(CHECK_SIGNALS[result.passed], wording.outcome(_, result.finding))
        self.refresh_panel()
        if result.not_saved:
            self.say(_(result.not_saved), BAD)


class BlockForm(FormPage[str]):
    HEADING = Message("Name the block")
    INTRODUCTION = Message("Keep one block of a species that is in the bank, with a clean cut, beside the station.")

    def __init__(self, block: str) -> None:
        super().__init__()
        self._block = block

    def rows(self) -> list[FormRow]:
        self._species = NameField(self._block, self._in_bank)
        return [FormRow(_("Species"), self._species)]

    def _in_bank(self, typed: str) -> list[str]:
        taxa = self.station.taxa
        return [name for name in taxa.complete(typed) if name in taxa.labels]

    def submit(self) -> None:
        self.dismiss(self._species.entered)
