"""A species' part of a bank: one row for each reference image."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge_app.arrays import Floats
from edge_app.bank.bank import Bank, NewParts
from edge_app.bank.manifest import Species
from edge_app.bank.parts import decode_array, encode_array
from edge_app.errors import BankError

UNNAMED = "~"
"""Starts the id of a group of overlapping images whose specimen is not known."""
PICTURES = 3


class ReferenceRow(NamedTuple):
    image: str
    """The hash of its pixels."""
    name: str
    specimen: str
    picture: str
    """The hash of the part that holds a small copy of the image, or empty."""
    reference: Floats
    """The mean projected vector of the image and its augmented copies."""
    probe: Floats
    """The projected vector of the image alone, kept to measure the bank again after an update."""
    ood_score: float


_COLUMNS = (*ReferenceRow._fields[:-1], "strangeness")  # As stored.


def count_specimens(ids: Iterable[str]) -> int:
    """Count the distinct ids, and at least one. Images without an id may all be of a tree already counted."""
    return max(1, len({each for each in ids if not each.startswith(UNNAMED)}))


def read_references(bank: Bank, species: Species, width: int) -> NDArray[Any]:
    """Return a structured array with the stored columns of `ReferenceRow`."""
    table = decode_array(bank.read(species.vectors))
    if table.dtype.names != _COLUMNS or not table.size or table["reference"].shape[1:] != (width,):
        raise BankError(f"the references of {species.label} do not fit the bank's model")
    return table


def read_rows(bank: Bank, species: Species, width: int) -> list[ReferenceRow]:
    return [ReferenceRow(*row) for row in read_references(bank, species, width).tolist()]


def write_species(
    label: str,
    rows: Iterable[ReferenceRow],
    pictures: Mapping[str, bytes],
    parts: NewParts,
    *,
    enrolled: bool,
    local: bool,
) -> Species:
    """Add a class to `parts`, with a few of the `pictures` (JPEG files by image hash) from different specimens."""
    rows = sorted(rows, key=lambda row: (row.specimen, row.image))
    shown = [row for row in rows if row.image in pictures]
    shown = list({row.image: row for row in (*{row.specimen: row for row in shown}.values(), *shown)}.values())
    kept = {row.image: parts.add(pictures[row.image]) for row in shown[:PICTURES]}
    rows = [row._replace(picture=kept[row.image].sha256 if row.image in kept else "") for row in rows]

    name, specimen = (f"<U{max(len(getattr(row, field)) for row in rows)}" for field in ("name", "specimen"))
    vector = np.dtype(("<f2", len(rows[0].reference)))
    layout = np.dtype({"names": _COLUMNS, "formats": ["<U64", name, specimen, "<U64", vector, vector, "<f4"]})
    return Species(
        label=label,
        images=len(rows),
        specimens=count_specimens(row.specimen for row in rows),
        vectors=parts.add(encode_array(np.array([tuple(row) for row in rows], layout))),
        pictures=tuple(kept.values()),
        enrolled=enrolled,
        local=local,
    )
