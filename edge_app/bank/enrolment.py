"""Changing a bank's references with its model frozen. No matcher knows any species, so none needs retraining."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from edge_app.bank.bank import Bank, NewParts
from edge_app.bank.datasets import Reference
from edge_app.bank.describing import Described, describe_reference, reference_row, specimen_ids
from edge_app.bank.loading import load_calibration, load_taxa
from edge_app.bank.references import Row, read_references, read_rows, write_species
from edge_app.descriptors.registry import Describer
from edge_app.errors import BankError
from edge_app.recognition.whitening import Whitening


@dataclass
class Holding:
    """A class while it is being changed."""

    rows: list[Row] = field(default_factory=list)
    enrolled: bool = True
    local: bool = False


class Revision:
    """Collects changes to a bank's classes. Those left alone keep their parts, so a station need not fetch them."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank
        self._taxa = load_taxa(bank)
        self._whitening = Whitening.of(bank)
        self._changed: dict[str, Holding] = {}
        self._pictures: dict[str, bytes] = {}

    def label_for(self, name: str) -> str:
        """The bank's own label for a name, however it is spelt or by whichever synonym: one wood, one class."""
        describe = self._taxa.taxonomy.describe
        labels = [*self._taxa.labels, *self._changed]
        same = [labels[index] for index in self._taxa.labelled(name)]
        return next(iter(same or [label for label in labels if describe(label).name == describe(name).name]), name)

    def holding(self, label: str) -> Holding:
        if label not in self._changed:
            self._changed[label] = Holding()
            for species in self._bank.manifest.species:
                if species.label == label:
                    rows = read_rows(self._bank, species, self._whitening.width)
                    shown = {part.sha256: self._bank.read(part) for part in species.pictures}
                    self._pictures |= {row.image: shown[row.picture] for row in rows if row.picture in shown}
                    self._changed[label] = Holding(rows, species.enrolled, species.local)
        return self._changed[label]

    def add(self, references: Sequence[Reference], described: Sequence[Described], *, local: bool) -> None:
        """Raises `BankError` for an image that the bank has under another name, or pictures of another kind."""
        owners = self._owners()
        strangest = load_calibration(self._bank).strangest
        for name in dict.fromkeys(reference.label for reference in references):
            label = self.label_for(name)
            new = []
            for reference, each in zip(references, described, strict=True):
                if reference.label != name:
                    continue
                if each.image not in owners:
                    new.append((reference, each))
                if (owner := owners.setdefault(each.image, label)) != label:
                    raise BankError(f"{reference.path} is already a reference of {owner}, so it cannot be {label}")
            if new:
                ids = specimen_ids([reference for reference, _ in new], [each.image for _, each in new])
                rows = [
                    reference_row(pair[0], id_, pair[1], self._whitening) for pair, id_ in zip(new, ids, strict=True)
                ]
                if 2 * sum(row.strangeness > strangest for row in rows) > len(rows):
                    raise BankError(
                        f"the pictures of {label} are unlike the bank's, so it could never recognise that wood: "
                        "take them with the bank's camera, magnification and surface, or build a new bank"
                    )
                holding = self.holding(label)
                holding.rows += rows
                holding.local |= local
                self._pictures |= {each.image: each.picture for _, each in new}

    def bank(self) -> Bank:
        parts = NewParts()
        species = {each.label: each for each in self._bank.manifest.species if each.label not in self._changed}
        for label, held in self._changed.items():
            if held.rows:
                species[label] = write_species(
                    label, held.rows, self._pictures, parts, enrolled=held.enrolled, local=held.local
                )
        if len(species) < 2:
            raise BankError("a bank needs at least two species")
        manifest = replace(self._bank.manifest, species=tuple(species[label] for label in sorted(species)))
        return self._bank.derive(manifest, parts)

    def _owners(self) -> dict[str, str]:
        """Each image's label, by its hash."""
        owners = {row.image: label for label, held in self._changed.items() for row in held.rows}
        for species in self._bank.manifest.species:
            if species.label not in self._changed:
                images = read_references(self._bank, species, self._whitening.width)["image"]
                owners |= dict.fromkeys(images.tolist(), species.label)
        return owners


def add_references(bank: Bank, references: Sequence[Reference], *, local: bool) -> Bank:
    """New species or more specimens, all or none. Images that the bank already has change nothing."""
    model = bank.manifest.model
    describer = Describer(model.extractors, bank.read)
    described = [describe_reference(each, describer, model.altered_copies, model.seed) for each in references]
    revision = Revision(bank)
    revision.add(references, described, local=local)
    return revision.bank()
