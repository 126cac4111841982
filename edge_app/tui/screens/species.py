"""The species in the bank, and how far each can be relied on."""

from edge_app.bank.manifest import Species
from edge_app.presentation import wording
from edge_app.station import LoadedBank
from edge_app.taxonomy.spelling import fold
from edge_app.tui.language import _
from edge_app.tui.look import CAUTION
from edge_app.tui.screens.one_species import OneSpeciesScreen, reliability_of
from edge_app.tui.search_page import SearchPage
from edge_app.tui.widgets.cursor_table import Cell, CursorTable


class SpeciesScreen(SearchPage):
    def __init__(self, bank: LoadedBank) -> None:
        super().__init__(CursorTable(_("Species"), _("Family"), "CITES", _("Accuracy"), _("Look-alikes")))
        self._bank = bank
        self._shown: list[Species] = []

    def heading(self) -> str:
        manifest = self._bank.bank.manifest
        return wording.joined(_("Species in the bank: {count}", count=len(manifest.species)), manifest.name)

    def on_screen_resume(self) -> None:
        self.say(wording.measured(_, self._bank.bank.manifest))

    def search(self) -> None:
        wanted = fold(self.field.value).split()
        self._shown = [each for each in self._bank.bank.manifest.species if self._matches(each, wanted)]
        self.table.show([*map(self._cells, self._shown)], _("Nothing matches."))

    def open(self) -> None:
        self.app.push_screen(OneSpeciesScreen(self._bank, self._shown[self.table.cursor]))

    def _matches(self, species: Species, wanted: list[str]) -> bool:
        taxon = self._bank.taxa.taxonomy.describe(species.label)
        names = fold(f"{species.label} {taxon.name} {taxon.family or ''}")
        return all(word in names for word in wanted)

    def _cells(self, species: Species) -> list[Cell]:
        taxonomy = self._bank.taxa.taxonomy
        taxon = taxonomy.describe(species.label)
        measured = reliability_of(self._bank, species)
        return [
            taxon.name,
            taxon.family or "",
            (taxonomy.cites.appendix(taxon) or "", CAUTION),
            f"{measured.top1:>4.0%}" if measured else "   ?",
            ", ".join(taxonomy.describe(label).name for label in measured.look_alikes) if measured else "",
        ]
