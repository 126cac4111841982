"""The form for where banks come from and, the first time, which root file to trust."""

from functools import partial

from rich.console import RenderableType

from edge_app.config import load_settings
from edge_app.errors import Refusal, UsageError
from edge_app.files import typed_path
from edge_app.installed.sync.options import sync_options
from edge_app.text import Message
from edge_app.tui.form import Field, FormPage, FormRow
from edge_app.tui.language import _
from edge_app.tui.look import STRONG, lines
from edge_app.tui.page import Key, TextPage


class BankSourceForm(FormPage[bool]):
    HEADING = Message("Source of banks")
    INTRODUCTION = Message(
        "Your laboratory gives you an address or a USB drive, and a root file that proves its banks genuine."
    )
    SUBMIT_LABEL = Message("Sync now")

    def rows(self) -> list[FormRow]:
        try:
            source = load_settings(self.station.home).sync.source
        except UsageError:  # Saving will say what is wrong with the file.
            source = None
        self._source, self._root = Field(source or ""), Field()
        return [
            FormRow(_("Address or folder"), self._source, "https://banks.example.org/endgrain · /media/usb/banks"),
            FormRow(_("Root file"), self._root, _("The full path of the file. Needed only the first time.")),
        ]

    def submit(self) -> None:
        source, root = self._source.entered, typed_path(self._root.entered) if self._root.entered else None

        def check_input() -> tuple[str, bool]:
            if not sync_options(source):
                raise Refusal(Message("Give the address or folder of the laboratory's banks."))
            return self.station.offered_root(root)

        def store(fingerprint: str) -> None:
            self.station.save_sync_options(sync_options(source))
            if root:
                self.station.trust(root, fingerprint)
            self.app.sync.start()

        def confirm(offered: tuple[str, bool]) -> None:
            fingerprint, new = offered
            save = partial(self.save, partial(store, fingerprint))
            if new:
                self.app.push_screen(FingerprintScreen(fingerprint), lambda same: save() if same else None)
            else:
                save()

        self.attempt(check_input, confirm)


class FingerprintScreen(TextPage[bool]):
    HEADING = Message("Root file")

    def __init__(self, fingerprint: str) -> None:
        super().__init__()
        self._fingerprint = fingerprint

    def content(self) -> RenderableType:
        return lines(
            _("Is this the fingerprint that the laboratory gave you? Compare every character."),
            "",
            (self._fingerprint, STRONG),
            "",
            _("Whoever made this file will decide what the station reports. If it differs, do not trust it."),
        )

    def keys(self) -> list[Key]:
        return [Key("y", _("It is the same: trust it"), lambda: self.dismiss(True)), self.back()]
