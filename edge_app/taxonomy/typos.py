"""Checking labels for a bank. A typo would become a rival class of the same wood, and contradict true declarations."""

import re
from collections.abc import Iterable
from functools import cache

from rapidfuzz.distance import OSA

from edge_app import limits
from edge_app.errors import UsageError
from edge_app.taxonomy.bank_taxa import BankTaxa
from edge_app.taxonomy.spelling import fold, fold_unnumbered
from edge_app.taxonomy.taxon import Kind

_key = cache(fold_unnumbered)


def check_names(bank: BankTaxa, names: Iterable[str], *, new_names: bool) -> None:
    """Raise `UsageError` for an impossible name and, without `new_names`, for one that looks like a typo."""
    for name in names:
        if not fold(name) or len(name) > limits.TEXT_CHARACTERS or not " ".join(name.split()).isprintable():
            raise UsageError(f"{name[:80]!r} is not a name that a species can have")
        taxon = bank.taxonomy.describe(name)
        if new_names or bank.labelled(name) or (taxon.kind is not Kind.UNPLACED and bank.knows(taxon)):
            continue
        for label, other in zip(bank.labels, bank.taxa, strict=True):
            if nearly_alike(taxon.name, other.name) or nearly_alike(name, label):
                raise UsageError(f"the name {name} is not known. Did you mean {label}? If not, add --new-name")
        if taxon.kind is Kind.UNPLACED and all(other.kind is not Kind.UNPLACED for other in bank.taxa):
            raise UsageError(
                f"'{name}' is not the name of a timber. If it is a specimen's folder, give the folder above its "
                "species' folder; if it is a class of your own, add --new-name"
            )


def nearly_alike(name: str, other: str) -> bool:
    """Whether names are a letter or two apart, ignoring leading numbers. Other numbers must be the same."""
    one, two = _key(name), _key(other)
    return OSA.distance(one, two) <= min(2, len(one) // 8) and re.findall(r"\d+", one) == re.findall(r"\d+", two)
