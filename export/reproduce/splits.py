"""Dividing a data set as the papers do, except that a specimen is never divided."""

from collections.abc import Sequence

import numpy as np

from edge_app.arrays import Flags
from edge_app.errors import TableError
from export.training.collection import Collection

TOO_FEW_SPECIMENS = "too few species have enough specimens to be split for training, validation and testing"


def split_images(collection: Collection, shares: Sequence[float], random: np.random.Generator) -> list[Flags]:
    """Flag the images of each share. A species' specimens go, in random order, to the part furthest from full."""
    parts = np.empty_like(collection.classes)
    for species in np.unique(collection.classes):
        specimens, sizes = np.unique(collection.specimens[collection.classes == species], return_counts=True)
        wanted = np.multiply(shares, sizes.sum())
        for index in random.permutation(len(specimens)):
            parts[collection.specimens == specimens[index]] = part = wanted.round(6).argmax()
            wanted[part] -= sizes[index]
    if len(np.unique(parts)) < len(shares):
        raise TableError(TOO_FEW_SPECIMENS)
    return [parts == part for part in range(len(shares))]
