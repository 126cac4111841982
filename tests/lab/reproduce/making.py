from pathlib import Path

import numpy as np

from edge_app.datasets import Reference
from edge_app.enrolment.features import ImageFeatures
from export.training.collection import Collection


def collection_of(specimen_sizes, vectors=lambda species, specimen: {}):
    """`specimen_sizes` has, for each species, the number of images of each specimen."""
    references, features = [], []
    for species, sizes in enumerate(specimen_sizes):
        for specimen in np.repeat(np.arange(len(sizes)), sizes):
            name = str(len(references))
            references.append(Reference(Path(name), f"species {species:03}", str(specimen)))
            views = {key: np.float32(value)[None] for key, value in vectors(species, specimen).items()}
            features.append(ImageFeatures(name, views, b""))
    return Collection(references, features, [reference.specimen for reference in references], [])
