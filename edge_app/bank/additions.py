"""Adding references at a station, where no laboratory looks them over first."""

import re
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import OSA

from edge_app import limits
from edge_app.bank.bank import Bank
from edge_app.bank.datasets import Reference
from edge_app.bank.enrolment import add_references
from edge_app.bank.loading import load_taxa
from edge_app.errors import BankError, UsageError
from edge_app.taxonomy.spelling import fold

SCALE_TOLERANCE = 1.1
"""Leaves most of the ±15% that recognition bears to the captures."""


def enlarge(bank: Bank, references: Sequence[Reference], field_width_mm: float | None, *, new_names: bool) -> Bank:
    """The bank with these local references. Without `new_names`, a name that looks like a slip is refused."""
    expected = bank.manifest.setup.field_width_mm
    if expected and field_width_mm and not 1 / SCALE_TOLERANCE <= field_width_mm / expected <= SCALE_TOLERANCE:
        raise BankError(f"the pictures show {field_width_mm:g} mm of wood, but the bank's show {expected:g} mm")
    names = dict.fromkeys(reference.label for reference in references)
    for name in names:
        if not fold(name) or len(name) > limits.TEXT_CHARACTERS or not " ".join(name.split()).isprintable():
            raise UsageError(f"{name[:80]!r} is not a name that a species can have")
    if not new_names:
        _refuse_slips(bank, names)
    return add_references(bank, references, local=True)


def _refuse_slips(bank: Bank, names: Iterable[str]) -> None:
    """A misspelt name would become a rival class of the same wood, and contradict true declarations of it."""
    taxa = load_taxa(bank)
    classes = {fold(taxon.name): label for taxon, label in zip(taxa.taxa, taxa.labels, strict=True)}
    known = taxa.taxonomy.names.written | classes
    for name in names:
        key = fold(taxa.taxonomy.describe(name).name)
        if taxa.labelled(name) or key in known:
            continue
        for other, label in classes.items():
            if _nearly_alike(key, other):
                raise UsageError(f"the name {name} is not known. Did you mean {label}? If not, add --new-name")


def _nearly_alike(name: str, other: str) -> bool:
    """A letter or two apart. Numbered classes that differ in their numbers are not slips."""
    same_numbers = re.findall(r"\d+", name) == re.findall(r"\d+", other)
    return same_numbers and OSA.distance(name, other) <= min(2, len(name) // 8)
