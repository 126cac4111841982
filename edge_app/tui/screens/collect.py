"""Collecting references: pictures of trees whose species is known, for `enrol` and `build`."""

import shlex

from rich.console import RenderableType

from edge_app.locale import _
from edge_app.station import Collected
from edge_app.station.collection import place_for
from edge_app.tui import words
from edge_app.tui.camera_page import CameraPage
from edge_app.tui.form import Form
from edge_app.tui.look import GOOD, STRONG, lines
from edge_app.tui.widgets.fields import Field, NameField, Row
from edge_app.tui.widgets.keybar import Key


class CollectScreen(CameraPage[None]):
    _species = _tree = ""
    _collected: Collected | None = None

    def on_mount(self) -> None:
        self.app.call_later(self._ask)

    def heading(self) -> str:
        return words.joined(_("Collect references"), self._species, self._tree)

    def panel(self) -> RenderableType:
        task = (_("Capture several spots of this tree, moving the microscope each time."), STRONG)
        if (collected := self._collected) is None:
            return lines(task)
        return lines(
            task,
            "",
            _("Pictures of this tree: {count}", count=collected.pictures),
            _("Trees of this species: {count}", count=collected.specimens),
        )

    def keys(self) -> list[Key]:
        return [
            Key("space", _("Capture"), self._capture),
            Key("n", _("Next tree"), self._ask),
            Key("escape", _("Done"), self._leave),
        ]

    def _ask(self) -> None:
        self.app.push_screen(TreeForm(self._species), self._use)

    def _use(self, tree: tuple[str, str] | None) -> None:
        if tree:
            (self._species, self._tree), self._collected = tree, None
            self.shell.hands.place(self._species)
            self.refresh_panel()
        elif not self._tree:
            self._leave()

    def _capture(self) -> None:
        self.attempt(lambda: self.station.collect(self._species, self._tree), self._show)

    def _show(self, collected: Collected) -> None:
        self._collected = collected
        self.shell.hands.another_spot()
        self.refresh_panel()
        command = f"endgrain enrol {shlex.quote(str(collected.dataset))}"
        self.say(_("Saved. To add these to the bank, run: {command}", command=command), GOOD)

    def _leave(self) -> None:
        self.shell.hands.restore()
        self.dismiss()


class TreeForm(Form[tuple[str, str]]):
    def __init__(self, species: str) -> None:
        super().__init__()
        self._last_species = species

    def heading(self) -> str:
        return _("Collect references")

    def introduction(self) -> str:
        return _("Use only wood whose species is certain. Several trees teach more than many pictures of one.")

    def verb(self) -> str:
        return _("Start")

    def rows(self) -> list[Row]:
        self._species, self._tree = NameField(self._last_species, self.station.taxa.complete), Field()
        return [
            Row(_("Species"), self._species),
            Row(_("Specimen number"), self._tree, _("One number for each tree. Type or scan it.")),
        ]

    def submit(self) -> None:
        tree = self._species.entered, self._tree.entered
        self.attempt(lambda: place_for(*tree), lambda _place: self.dismiss(tree))
