"""One species of the bank, beside its look-alikes."""

from rich.console import RenderableType
from textual.app import ComposeResult

from edge_app.bank.manifest import Reliability, Species
from edge_app.presentation import wording
from edge_app.station import LoadedBank
from edge_app.tui.language import _
from edge_app.tui.look import CAUTION, facts, text
from edge_app.tui.text_page import TextPage
from edge_app.tui.widgets.keybar import Key, pair
from edge_app.tui.widgets.picture_pair import PicturePair


def reliability_of(bank: LoadedBank, species: Species) -> Reliability | None:
    accuracy = bank.bank.manifest.accuracy
    return accuracy.species.get(species.label) if accuracy else None


class OneSpeciesScreen(TextPage[None]):
    def __init__(self, bank: LoadedBank, species: Species) -> None:
        super().__init__()
        self._bank, self._species, self._taxonomy = bank, species, bank.taxa.taxonomy
        self._taxon = self._taxonomy.describe(species.label)
        self._measured = reliability_of(bank, species)
        self._look_alikes = self._measured.look_alikes if self._measured else ()
        self._turn = self._other = 0

    def heading(self) -> str:
        taxon = self._taxon
        return wording.joined(taxon.name, taxon.family or _("family unknown"), wording.group(_, taxon.group or ""))

    def body(self) -> ComposeResult:
        self.pictures = PicturePair(self.shell.terminal)
        yield self.pictures
        yield from super().body()

    def content(self) -> RenderableType:
        species, measured = self._species, self._measured
        reliability = _("not measured for this bank")
        if measured:
            values = {"share": f"{measured.top1:.0%}", "cases": measured.cases}
            reliability = _("Named rightly in {share} of {cases} tests.", **values)
            reliability += " " + wording.measured(_, self._bank.bank.manifest)
        references = _("Pictures: {pictures}. Specimens: {count}.", pictures=species.images, count=species.specimens)
        covers = self._taxonomy.cites.covers(self._taxon)
        return facts(
            (_("Reliability"), reliability),
            (_("Look-alikes"), ", ".join(self._taxonomy.describe(label).name for label in self._look_alikes)),
            ("CITES", text((wording.listing(_, self._taxon.name, covers), CAUTION if covers else ""))),
            (_("References"), references),
            (_("Caution"), _("Uses references enrolled at this station.") if species.local else ""),
        )

    def keys(self) -> list[Key]:
        others = pair("up", "down", _("Look-alikes"), lambda step: self._show(other=step))
        return [
            *pair("left", "right", _("Other references"), lambda step: self._show(turn=step)),
            *(others if len(self._look_alikes) > 1 else []),
            *self.scrolling(self.scroller),
            self.back(),
        ]

    def on_mount(self) -> None:
        self._show()

    def _show(self, turn: int = 0, other: int = 0) -> None:
        self._turn, self._other = self._turn + turn, self._other + other
        bank, left, right = self._bank.bank, self.pictures.left, self.pictures.right
        left.show_reference(bank, self._species.label, self._turn, self._taxon.name)
        if self._look_alikes:
            label = self._look_alikes[self._other % len(self._look_alikes)]
            right.show_reference(bank, label, self._turn, self._taxonomy.describe(label).name)
        else:
            right.show_reference(bank, self._species.label, self._turn + 1, self._taxon.name)
