"""Listing a bank's images, and choosing some by address: `SPECIES`, `SPECIES/SPECIMEN` or `SPECIES/SPECIMEN/IMAGE`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from edge_app.bank.bank import Bank
from edge_app.bank.references import read_references
from edge_app.errors import UsageError
from edge_app.recognition.loading import load_lda
from edge_app.taxonomy.spelling import closest, fold


@dataclass(frozen=True)
class ChosenImages:
    address: str
    label: str
    images: frozenset[str]
    """The hashes of the images at that address."""


class Inventory:
    def __init__(self, bank: Bank) -> None:
        width = load_lda(bank).width
        self._specimens: dict[str, dict[str, dict[str, str]]] = {}
        """Image hashes by label, specimen and file name."""
        for species in bank.manifest.species:
            rows = read_references(bank, species, width)[["specimen", "name", "image"]].tolist()
            uses = Counter((specimen, name) for specimen, name, _ in rows)
            specimens = self._specimens[species.label] = {}
            for specimen, name, image in sorted(rows):
                unique = name if uses[specimen, name] == 1 else f"{name}#{image[:8]}"
                specimens.setdefault(specimen, {})[unique] = image

    def lines(self) -> Iterator[str]:
        """Yield a line for each specimen: its address, a colon and its images."""
        for label, specimens in self._specimens.items():
            for specimen, images in specimens.items():
                yield f"{label}/{specimen}: {', '.join(images)}"

    def choose(self, address: str) -> ChosenImages:
        """Find the images at an address, or raise `UsageError`. Case, accents and punctuation only break ties."""
        key = fold(address)
        alike = [each for each in self._all() if fold(each.address) == key]
        found = [each for each in alike if each.address == address] or alike
        if len(found) > 1:
            raise UsageError(f"'{address}' could be {' or '.join(repr(each.address) for each in found)}")
        if not found:
            near = closest(address, {fold(each.address): each.address for each in self._all()})
            guess = f"Did you mean '{near[0]}'? " if near else ""
            raise UsageError(f"the bank holds no '{address}'. {guess}--list shows its species, specimens and images")
        return found[0]

    def _all(self) -> Iterator[ChosenImages]:
        for label, specimens in self._specimens.items():
            whole = frozenset(image for images in specimens.values() for image in images.values())
            yield ChosenImages(label, label, whole)
            for specimen, images in specimens.items():
                yield ChosenImages(f"{label}/{specimen}", label, frozenset(images.values()))
                for name, image in images.items():
                    yield ChosenImages(f"{label}/{specimen}/{name}", label, frozenset([image]))
