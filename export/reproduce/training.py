"""Algorithm 1: pairs of images from the training species, and a matcher for each descriptor."""

from collections.abc import Sequence

import numpy as np

from edge_app.arrays import Flags, Floats
from edge_app.errors import TableError
from edge_app.recognition.lda import LdaProjection
from edge_app.recognition.scorer import Matchers
from edge_app.recognition.scoring import PublishedScoring
from export.reproduce.splits import TOO_FEW_SPECIMENS
from export.training.collection import Collection
from export.training.lda import fit_lda
from export.training.pairs import Pairs
from export.training.svm import train_matcher
from export.training.svm_graph import matcher_graph

MOST_PAIRS = 2000


def vectors_of(collection: Collection, scaling: LdaProjection) -> Floats:
    """`[image, dimension]`: the descriptors that `scaling` has, side by side."""
    images = np.arange(len(collection.references))
    return scaling({name: collection.views(name, images)[:, 0] for name in scaling.projections}).vector


def genuine_pairs(collection: Collection) -> Flags:
    """`[image, image]`, each pair once. Two pictures of one specimen are too alike to teach anything."""
    classes, specimens = collection.classes, collection.specimens
    return np.asarray(np.triu((classes[:, None] == classes) & (specimens[:, None] != specimens)))


def can_pair(collection: Collection) -> bool:
    return len(collection.labels) > 1 and bool(genuine_pairs(collection).any())


def draw_pairs(collection: Collection, scaling: LdaProjection, random: np.random.Generator) -> Pairs:
    """Genuine pairs in random order, each followed by an impostor."""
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
    """The scaling of each descriptor's values, and the matchers as a station runs them."""
    fitted = fit_lda(training, np.arange(len(training.references)), PublishedScoring())
    scaling = LdaProjection({name: fitted.projections[name] for name in descriptors}, unit_length=False)
    pairs = draw_pairs(training, scaling, random)
    matchers = [train_matcher(each, pairs.genuine, pairs.classes).final for each in pairs.differences]
    checked = [each[:100] for each in pairs.differences]
    return scaling, Matchers(map(matcher_graph, matchers, checked))
