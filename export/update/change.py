"""Changing a bank in the laboratory with its model frozen: its tables, then its references, then its figures."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from edge_app.bank.bank import Bank, NewParts
from edge_app.datasets import Dataset
from edge_app.enrolment.features import Extraction
from edge_app.enrolment.revision import Revision
from edge_app.errors import UsageError
from edge_app.recognition.loading import load_taxa
from edge_app.recognition.selftest import self_test
from edge_app.taxonomy import Taxonomy, cites
from edge_app.taxonomy.spelling import fold
from edge_app.taxonomy.typos import check_names
from export.training.collection import usable_images
from export.training.parallel import extract_all
from export.update.accuracy import measure_again
from export.update.inventory import ChosenImages

Tell = Callable[[str], None]


def taxonomy_with(bank: Bank, datasets: Sequence[Dataset], tell: Tell) -> Taxonomy:
    """The bank's tables and the data sets' own. Listings left in a folder since long ago do not undo newer ones."""
    taxonomy = load_taxa(bank).taxonomy
    for dataset in datasets:
        merged = taxonomy.merged(dataset.tables)
        if merged.cites.date < taxonomy.cites.date:
            tell(f"Note: kept the listings of {taxonomy.cites.date}, as the data set's are of {merged.cites.date}")
            merged = taxonomy.merged({name: table for name, table in dataset.tables.items() if name != cites.TABLE})
        taxonomy = merged
    return taxonomy


class Update:
    """Remove, relabel, add, in that order; then `finish`. `tell` hears of each step and of all that is left out."""

    def __init__(self, bank: Bank, taxonomy: Taxonomy, tell: Tell) -> None:
        parts = NewParts()
        tables = {name: parts.add(content) for name, content in taxonomy.tables().items()}
        self._old, self._tell = bank, tell
        self._named = bank.derive(replace(bank.manifest, tables=tables), parts)
        self._revision = Revision(self._named)
        self._credit = bank.manifest.credit

    def check_names(self, names: Sequence[str], *, new_names: bool) -> None:
        check_names(load_taxa(self._named), names, new_names=new_names)

    def remove(self, chosen: ChosenImages) -> None:
        self._revision.remove(chosen.label, chosen.images)

    def relabel(self, names: Sequence[tuple[ChosenImages, str]]) -> None:
        """Where a species and one of its specimens are both given a name, the specimen gets its own."""
        moves: dict[tuple[str, str], set[str]] = {}
        given: dict[str, str] = {}
        for chosen, name in sorted(names, key=lambda pair: (len(pair[0].images), -len(pair[0].address))):
            if given.setdefault(chosen.address, name) != name:
                raise UsageError(f"{chosen.address} cannot become both {given[chosen.address]} and {name}")
            moves.setdefault((chosen.label, name), set()).update(chosen.images.difference(*moves.values()))
        self._revision.relabel(moves)

    def add(self, dataset: Dataset, cache: Path | None) -> None:
        self._tell(f"Describing {len(dataset.references)} images with the {self._old.manifest.model.pool} pool.")
        results = extract_all(Extraction.of(self._old), dataset.references, cache)
        notes = list(_setup_notes(self._old, dataset))
        usable = list(usable_images(dataset.references, results, notes))
        self._revision.add(
            [reference for reference, _ in usable],
            [each for _, each in usable],
            local=False,
            leave_out=lambda cause: notes.append(f"left out: {cause}"),
        )
        for note in notes:
            self._tell(f"Note: {note}")
        if usable and dataset.credit not in self._credit:
            self._credit = f"{self._credit} {dataset.credit}".strip()

    def finish(self) -> Bank:
        """Measured and self-tested. References enrolled at a station are now the laboratory's."""
        bank = self._revision.bank()
        manifest = replace(bank.manifest, species=tuple(replace(each, local=False) for each in bank.manifest.species))
        if manifest.species != self._old.manifest.species:
            accuracy = measure_again(self._old, bank)
            manifest = replace(manifest, credit=self._credit, accuracy=accuracy)
        bank = bank.derive(manifest, {})
        self_test(bank)
        return bank


def _setup_notes(bank: Bank, dataset: Dataset) -> Iterator[str]:
    """Differences that may only be in wording. `check_fits` refuses those that are sure to matter."""
    setup = bank.manifest.setup
    for what, theirs, ours in (("camera", dataset.camera, setup.camera), ("surface", dataset.surface, setup.surface)):
        if theirs and ours and fold(theirs) != fold(ours):
            yield f"the data set's {what} is '{theirs}' and the bank's '{ours}': they must give the same picture"
    if bool(dataset.field_width_mm) != bool(setup.field_width_mm):
        silent = "bank" if dataset.field_width_mm else "data set"
        yield f"the {silent} states no field width, so both are taken to show the same width of wood"
