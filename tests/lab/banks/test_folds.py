"""What keeps a specimen from being compared with itself. Each specimen's images share one vector of their own."""

import numpy as np
import pytest

from edge_app.recognition.scoring import PublishedScoring, Scoring
from export.training.folds import make_folds, split
from export.training.pairs import make_pairs
from tests.lab.reproduce.making import collection_of

SIZES = [[2, 3], [1, 4, 2], [2] * 7, [5], [3, 1]]


@pytest.fixture(scope="module")
def collection():
    return collection_of(SIZES, lambda *key: {"texture": np.random.default_rng(key).normal(size=30)})


@pytest.fixture(scope="module", params=[Scoring(), PublishedScoring()], ids=["LDA", "as published"])
def scoring(request):
    return request.param


@pytest.fixture(scope="module")
def folds(collection, scoring):
    return make_folds(collection, split(collection, 3), 3, scoring)


def test_a_specimen_is_never_on_both_sides_of_a_fold(collection, folds):
    assert sum(fold.left_out for fold in folds).tolist() == (collection.classes != 3).tolist()
    for fold in folds:
        assert not set(collection.specimens[fold.left_out]) & set(collection.specimens[~fold.left_out])
        for image in np.flatnonzero(fold.left_out):
            assert fold.gallery.distances(fold.probes[image].vector[0], collection.classes[image]).min() > 1e-3


def test_genuine_pairs_join_different_specimens(collection, folds, scoring):
    pairs = make_pairs(folds, collection.classes, 3, scoring)
    assert pairs.genuine.mean() == 0.5
    assert np.linalg.norm(pairs.differences[0][pairs.genuine], axis=1).min() > 0.01
