from pathlib import Path

import numpy as np

from edge_app.bank.datasets import Reference
from edge_app.bank.describing import Described
from export.collection import Collection


def collection_of(specimen_sizes, vectors=lambda species, specimen: {}):
    """`specimen_sizes` has, for each species, the number of images of each specimen."""
    references, described = [], []
    for species, sizes in enumerate(specimen_sizes):
        for specimen in np.repeat(np.arange(len(sizes)), sizes):
            name = str(len(references))
            references.append(Reference(Path(name), f"species {species:03}", str(specimen)))
            views = {key: np.float32(value)[None] for key, value in vectors(species, specimen).items()}
            described.append(Described(name, views, b""))
    return Collection(references, described, [reference.specimen for reference in references], [])
