"""Algorithm 2 on the test species: each image against every image of another specimen."""

from collections.abc import Iterator

import numpy as np

from edge_app.arrays import Flags, Floats
from edge_app.recognition.selection.fusion import across_references
from export.reproduce.measures import Roc, percent
from export.training.collection import Collection

BATCH = 1000


class Identification:
    """A difference is the same both ways round, so each pair is judged once and serves both its images."""

    def __init__(self, test: Collection) -> None:
        self._classes = test.classes
        self._comparable = test.specimens[:, None] != test.specimens
        self._first, self._second = np.nonzero(np.triu(self._comparable))

    def differences(self, vectors: Floats) -> Iterator[Floats]:
        """`[pair, dimension]` from `[image, dimension]`, a batch at a time."""
        for start in range(0, len(self._first), BATCH):
            batch = slice(start, start + BATCH)
            yield np.abs(vectors[self._first[batch]] - vectors[self._second[batch]])

    def scores(self, posteriors: Floats, rule: str = "max") -> Floats:
        """`[image, species]` from `[pair]`, by a fixed rule across each species' references."""
        table = np.zeros(self._comparable.shape, np.float32)
        table[self._first, self._second] = table[self._second, self._first] = posteriors
        if rule == "max":  # all images at once, since hundreds of variants take this rule
            starts = np.unique(self._classes, return_index=True)[1]
            return np.maximum.reduceat(np.where(self._comparable, table, -np.inf), starts, axis=1)
        rows = zip(table, self._comparable, strict=True)
        return np.array([across_references(row[others], self._classes[others], rule) for row, others in rows])

    def right(self, scores: Floats) -> Flags:
        return np.asarray(scores.argmax(axis=1) == self._classes)

    def rate(self, scores: Floats) -> float:
        return percent(self.right(scores))

    def roc(self, scores: Floats) -> Roc:
        """Each image's score for its own species against its scores for the others."""
        own = self._classes[:, None] == np.arange(scores.shape[1])
        return Roc.of(own.ravel(), scores.ravel())
