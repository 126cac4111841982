"""Where banks come from and, the first time, whose signature to trust."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import RenderableType

from edge_app.config import load_settings, set_setting
from edge_app.errors import Refusal, UsageError
from edge_app.locale import _
from edge_app.text import Message
from edge_app.tui.form import FormPage
from edge_app.tui.look import STRONG, lines
from edge_app.tui.text_page import TextPage
from edge_app.tui.widgets.fields import Field, FormRow
from edge_app.tui.widgets.keybar import Key

if TYPE_CHECKING:
    from tuf.api.metadata import Metadata, Root  # type: ignore[attr-defined]


class BankSourceForm(FormPage[bool]):
    def heading(self) -> str:
        return _("Source of banks")

    def introduction(self) -> str:
        return _("Your laboratory gives you an address or a USB drive, and a root file that proves its banks genuine.")

    def verb(self) -> str:
        return _("Sync now")

    def rows(self) -> list[FormRow]:
        try:
            source = load_settings().sync.source
        except UsageError:  # Saving will say what is wrong with the file.
            source = None
        self._source, self._root = Field(source or ""), Field()
        return [
            FormRow(_("Address or folder"), self._source, "https://banks.example.org/endgrain · /media/usb/banks"),
            FormRow(_("Root file"), self._root, _("The full path of the file. Needed only the first time.")),
        ]

    def submit(self) -> None:
        self.attempt(self._root_to_confirm, self._confirm)

    def _root_to_confirm(self) -> "tuple[Metadata[Root], str] | None":
        from edge_app.installed.sync import trust  # python-tuf is slow to import

        if not self._source.entered:
            raise Refusal(Message("Give the address or folder of the laboratory's banks."))
        earlier = trust.trusted_root()
        if earlier and not self._root.entered:
            return None
        if not self._root.entered:
            raise Refusal(Message("Give the laboratory's root file."))
        root = trust.read_root(_path(self._root.entered))
        if earlier and trust.fingerprint(earlier) != trust.fingerprint(root):
            raise Refusal(Message("This station already trusts a root file. Leave that field empty."))
        return None if earlier else (root, trust.fingerprint(root))

    def _confirm(self, new: "tuple[Metadata[Root], str] | None") -> None:
        if new is None:
            self._start(None)
        else:
            self.app.push_screen(FingerprintScreen(new[1]), lambda same: self._start(new[0]) if same else None)

    def _start(self, root: "Metadata[Root] | None") -> None:
        from edge_app.installed.sync.trust import trust

        source = self._source.entered

        def store() -> None:
            set_setting("sync.source", source if "://" in source else _path(source))
            if root:
                trust(root)
            self.shell.syncing.start()

        self.save(store)


class FingerprintScreen(TextPage[bool]):
    def __init__(self, fingerprint: str) -> None:
        super().__init__()
        self._fingerprint = fingerprint

    def heading(self) -> str:
        return _("Root file")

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


def _path(typed: str) -> Path:
    return Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111 (Path's raises on an unknown user)
