"""What `build` and `evaluate` both do first: extract a data set's features, cross-validate and calibrate."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from edge_app.bank.manifest import Accuracy
from edge_app.datasets import Dataset
from edge_app.enrolment.features import Extraction
from edge_app.errors import ImageError, UsageError
from edge_app.imaging.load import load_image
from edge_app.recognition.selection.dynamic import SELECTORS
from export.training.calibrate import calibrate
from export.training.collection import collect
from export.training.folds import FOLDS
from export.training.measure import measure
from export.training.pools import make_pool
from export.training.trials import CrossValidation

_MEASURED_IMAGES = 15


@dataclass(frozen=True)
class Recipe:
    """The options of a study."""

    pool: str = "field"
    selector: str | None = None
    """None for the pool's default."""
    weights: Path | None = None
    seed: int = 0
    cache: Path | None = None


class Study:
    def __init__(self, dataset: Dataset, recipe: Recipe, progress: Callable[[str], None] = lambda line: None) -> None:
        """Train and cross-validate on `dataset`. `progress` is told of each step and of every image left out.

        Raises `UsageError` for an unknown pool or selector, `WeightsError` without the network's weights, and
        `TableError` for too few usable images.
        """
        if recipe.selector not in (None, *SELECTORS):
            raise UsageError(f"there is no selector '{recipe.selector}': choose from {', '.join(SELECTORS)}")
        self.dataset, self.seed = dataset, recipe.seed
        side, self.aspect = usual_frame(dataset)
        pool = make_pool(recipe.pool, side, self.aspect, recipe.weights)
        self.pool = pool = replace(pool, selector=recipe.selector or pool.selector)

        progress(f"Extracting features from {len(dataset.references)} images with the {pool.name} pool.")
        self.extraction = Extraction(pool.extractors, pool.graphs, pool.augmentations, recipe.seed)
        self.collection = collect(dataset.references, self.extraction, recipe.cache)
        for note in self.collection.notes:
            progress(f"Note: {note}")
        progress(f"Training and cross-validating {len(self.collection.descriptors)} matchers.")
        self.validation = CrossValidation(self.collection, pool, recipe.seed)
        self.calibration = calibrate(self.validation)
        self.specimens = self.collection.specimen_counts(np.ones(len(self.collection.references), bool))

    def accuracy(self) -> Accuracy | None:
        """Return the cross-validated figures, or None if too few species have two specimens."""
        if not self.validation.split.by_specimen:
            return None
        named = self.collection.names_specimens
        method = (
            f"{FOLDS} folds by {'specimen' if named else 'group of overlapping images'}, which also set the thresholds"
        )
        table = self.validation.trials, self.calibration, self.collection.labels, self.specimens
        return measure(*table, method, new_trees=named, simulated=self.dataset.simulated)


def usual_frame(dataset: Dataset) -> tuple[int, float]:
    """Return the commonest side and aspect in a sample of the images. Unreadable ones are reported later."""
    shapes = []
    for reference in dataset.references[:: max(1, len(dataset.references) // _MEASURED_IMAGES)]:
        with suppress(ImageError):
            shapes.append(load_image(reference.path).shape[:2])
    height, width = max(shapes, key=shapes.count, default=(1, 1))
    return max(32, round((height * width) ** 0.5)), width / height
