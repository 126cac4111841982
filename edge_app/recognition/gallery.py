"""The references of every class, arranged for finding those nearest to a frame."""

from collections.abc import Sequence

import numpy as np

from edge_app.arrays import Flags, Floats, Integers
from edge_app.recognition.lda import LdaProjection


class Gallery:
    def __init__(self, lda: LdaProjection, references: Sequence[Floats], specimens: Sequence[Integers]) -> None:
        """Takes, for each class, its `[image, dimension]` references and a number for each one's specimen."""
        self.lda = lda
        self.references = references
        self._specimens = specimens
        self._weights = [1 / np.sqrt(np.bincount(each)[each], dtype=np.float32) for each in specimens]
        self._varied = [each.min() < each.max() for each in specimens]
        self.prototypes = lda.normalised(np.stack([self._mean(index) for index in range(len(references))]))
        self._half_squares = (self.prototypes**2).sum(axis=1) / 2

    def nearest_classes(self, vector: Floats, among: Flags) -> Integers:
        """Return the flagged classes, the one with the nearest prototype first."""
        nearness = np.where(among, self.prototypes @ vector - self._half_squares, -np.inf)
        return np.argsort(-nearness, kind="stable")[: int(among.sum())]

    def distances(self, vector: Floats, index: int) -> Floats:
        """The squared distance to each reference of a class."""
        differences = self.references[index] - vector
        return np.asarray(np.einsum("ij,ij->i", differences, differences))

    def competence(self, classes: Integers, distances: Sequence[Floats], count: int) -> Floats:
        """`[descriptor, neighbour]`: by how much the `count` nearest references lie nearer their class than any other.

        A reference's own specimen is left out of its class, so a class of one specimen has nothing to tell.
        """
        telling = [place for place, index in enumerate(classes) if len(classes) > 1 and self._varied[index]]
        if not telling:
            return np.zeros((len(self.lda.projections), 0))
        nearest = np.argsort(np.concatenate([distances[place] for place in telling]), kind="stable")[:count]
        places = np.concatenate([np.full(len(distances[place]), place) for place in telling])[nearest]
        images = np.concatenate([np.arange(len(distances[place])) for place in telling])[nearest]
        neighbours = list(zip(classes[places], images, strict=True))

        references = np.stack([self.references[index][image] for index, image in neighbours])
        own = np.stack([self._mean(index, self._specimens[index][image]) for index, image in neighbours])
        to_own = self.lda.squares(self.lda.normalised(own) - references)
        to_rivals = self.lda.squares(self.prototypes[classes] - references[:, None])
        to_rivals[np.arange(len(places)), places] = np.inf
        return np.asarray((to_rivals.min(axis=1) - to_own).T / 2)

    def _mean(self, index: int, without: int = -1) -> Floats:
        """A class's mean reference, one specimen left out if asked. Many pictures of one piece count as a few."""
        weights = self._weights[index] * (self._specimens[index] != without)
        return np.asarray(weights @ self.references[index] / weights.sum())
