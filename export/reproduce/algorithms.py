"""The 2015 paper's Algorithm 1, which trains matchers on pairs of images, and Algorithm 2, which identifies by them."""

from collections.abc import Iterator, Sequence

import numpy as np

from edge_app.arrays import Flags, Floats
from edge_app.errors import TableError
from edge_app.recognition.lda import LdaProjection
from edge_app.recognition.scoring import Matchers, PublishedScoring
from edge_app.recognition.selection.fusion import across_references
from export.reproduce.measures import Roc, percent
from export.reproduce.splits import TOO_FEW_SPECIMENS
from export.training.collection import Collection
from export.training.lda import fit_lda
from export.training.pairs import Pairs
from export.training.svm import matcher_graph, train_matcher

MOST_PAIRS = 2000
BATCH = 1000


def vectors_of(collection: Collection, scaling: LdaProjection) -> Floats:
    """Return `[image, dimension]`: the descriptors that `scaling` has, side by side."""
    images = np.arange(len(collection.references))
    return scaling({name: collection.views(name, images)[:, 0] for name in scaling.projections}).vector


def genuine_pairs(collection: Collection) -> Flags:
    """Flag `[image, image]` pairs of one species, each once. Two pictures of one specimen are too alike to count."""
    classes, specimens = collection.classes, collection.specimens
    return np.asarray(np.triu((classes[:, None] == classes) & (specimens[:, None] != specimens)))


def can_pair(collection: Collection) -> bool:
    return len(collection.labels) > 1 and bool(genuine_pairs(collection).any())


def draw_pairs(collection: Collection, scaling: LdaProjection, random: np.random.Generator) -> Pairs:
    """Draw genuine pairs in random order, each followed by an impostor."""
    if not can_pair(collection):
        raise TableError(TOO_FEW_SPECIMENS)
    classes = collection.classes
    pairs = []
    for image, partner in random.permutation(np.argwhere(genuine_pairs(collection)))[: MOST_PAIRS // 2]:
        pairs += [(image, partner), (image, random.choice(np.flatnonzero(classes != classes[image])))]
    vectors = vectors_of(collection, scaling)
    first, second = np.transpose(pairs)
    differences = scaling.split(np.abs(vectors[first] - vectors[second]))
    return Pairs(differences, classes[first] == classes[second], classes[np.array(pairs)])


def train(
    training: Collection, descriptors: Sequence[str], random: np.random.Generator
) -> tuple[LdaProjection, Matchers]:
    """Fit the scaling of each descriptor's values, and train the matchers as a station runs them."""
    fitted = fit_lda(training, np.arange(len(training.references)), PublishedScoring())
    scaling = LdaProjection({name: fitted.projections[name] for name in descriptors}, unit_length=False)
    pairs = draw_pairs(training, scaling, random)
    matchers = [train_matcher(each, pairs.genuine, pairs.classes).final for each in pairs.differences]
    checked = [each[:100] for each in pairs.differences]
    return scaling, Matchers(map(matcher_graph, matchers, checked))


class Identification:
    """Algorithm 2: each test image against every image of another specimen. Each pair is scored once, for both."""

    def __init__(self, test: Collection) -> None:
        self._classes = test.classes
        self._comparable = test.specimens[:, None] != test.specimens
        self._first, self._second = np.nonzero(np.triu(self._comparable))

    def differences(self, vectors: Floats) -> Iterator[Floats]:
        """Yield the pairs' absolute differences, `[pair, dimension]`, from `[image, dimension]`, a batch at a time."""
        for start in range(0, len(self._first), BATCH):
            batch = slice(start, start + BATCH)
            yield np.abs(vectors[self._first[batch]] - vectors[self._second[batch]])

    def scores(self, posteriors: Floats, rule: str = "max") -> Floats:
        """Join `[pair]` posteriors into `[image, species]` scores, by a fixed rule across each species' references."""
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
        """Return the ROC curve of each image's score for its own species against its scores for the others."""
        own = self._classes[:, None] == np.arange(scores.shape[1])
        return Roc.of(own.ravel(), scores.ravel())
