"""The references of every class, arranged for finding those nearest to a frame."""

from collections.abc import Sequence

import numpy as np

from edge_app.arrays import Flags, Floats, Integers
from edge_app.recognition.whitening import Whitening

SHORTLIST = 8
NEIGHBOURS = 10


class Gallery:
    def __init__(self, whitening: Whitening, references: Sequence[Floats], specimens: Sequence[Integers]) -> None:
        """For each class, its references `[image, dimension]` and a number for each one's specimen."""
        self.whitening = whitening
        self.references = references
        self._specimens = specimens
        self.prototypes = np.stack([self.prototype(index) for index in range(len(references))])
        self._half_squares = (self.prototypes**2).sum(axis=1) / 2

    def prototype(self, index: int, without: int = -1) -> Floats:
        """A class's mean reference, one specimen left out if asked. Many pictures of one piece count as a few."""
        specimens = self._specimens[index]
        weights = ((specimens != without) / np.sqrt(np.bincount(specimens)[specimens])).astype(np.float32)
        return self.whitening.normalised(weights @ self.references[index] / weights.sum())

    def nearest_classes(self, vector: Floats, among: Flags, most: int = SHORTLIST) -> Integers:
        """The shortlist, nearest first."""
        nearness = np.where(among, self.prototypes @ vector - self._half_squares, -np.inf)
        return np.argsort(-nearness, kind="stable")[: min(most, int(among.sum()))]

    def distances(self, vector: Floats, index: int) -> Floats:
        """The squared distance to each reference of a class."""
        differences = self.references[index] - vector
        return np.asarray(np.einsum("ij,ij->i", differences, differences))

    def competence(self, classes: Integers, distances: Sequence[Floats]) -> Floats:
        """`[descriptor, neighbour]`: by how much a frame's nearest references lie nearer their class than any rival.

        A reference's own specimen is left out of its class, so a class of one specimen has nothing to tell.
        """
        telling = [
            (distance, place, image)
            for place, index in enumerate(classes)
            if len(classes) > 1 and np.ptp(self._specimens[index])
            for image, distance in enumerate(distances[place].tolist())
        ]
        margins = []
        for _, place, image in sorted(telling)[:NEIGHBOURS]:
            index = classes[place]
            prototypes = self.prototypes[classes]
            prototypes[place] = self.prototype(index, without=self._specimens[index][image])
            squares = self.whitening.squares(prototypes - self.references[index][image])
            margins.append((np.delete(squares, place, axis=0).min(axis=0) - squares[place]) / 2)
        return np.reshape(margins, (len(margins), len(self.whitening.projections))).T
