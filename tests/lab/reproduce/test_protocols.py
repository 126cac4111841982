import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from edge_app.errors import TableError
from edge_app.recognition.scoring import PublishedScoring
from edge_app.recognition.selection.fusion import RULES
from export.reproduce import database, dissimilarity
from export.reproduce.algorithms import Identification, draw_pairs
from export.reproduce.database import CLASSIFIERS, classify
from export.reproduce.features import PaperFeatureExtractor
from export.reproduce.splits import split_images
from export.training.lda import fit_lda
from tests.lab.reproduce.making import collection_of


def test_the_papers_own_set_is_split_in_the_papers_numbers():
    collection, random = collection_of([[1] * 20] * 112), np.random.default_rng(0)
    trained_on = dissimilarity.for_training(collection, 0)
    assert [len(set(collection.classes[side])) for side in (trained_on, ~trained_on)] == [68, 44]
    assert (trained_on != dissimilarity.for_training(collection, 1)).any()
    for shares, counts in ((dissimilarity.IMAGE_SHARES, [12, 8]), (database.SHARES, [8, 4, 8])):
        parts = split_images(collection, shares, random)
        assert [set(np.bincount(collection.classes[part])) for part in parts] == [{count} for count in counts]


@pytest.mark.parametrize("seed", range(5))
def test_a_specimen_is_never_divided_and_every_species_is_trained_on_and_tested(seed):
    collection = collection_of([[7, 5], [3, 1, 1, 4, 2, 1], [1, 11], [2] * 6])
    parts = split_images(collection, database.SHARES, np.random.default_rng(seed))
    assert (np.sum(parts, axis=0) == 1).all()
    assert sum(len(set(collection.specimens[part])) for part in parts) == len(set(collection.specimens))
    assert set(collection.classes[parts[0]]) == set(collection.classes[parts[2]]) == {0, 1, 2, 3}


def test_a_split_with_an_empty_part_is_refused():
    with pytest.raises(TableError, match="enough specimens"):
        split_images(collection_of([[3, 3]] * 4), database.SHARES, np.random.default_rng(0))


def test_genuine_pairs_join_different_specimens_and_are_as_many_as_impostors():
    collection = collection_of([[2, 2]] * 3, lambda species, specimen: {"d": [species, specimen]})
    scaling = fit_lda(collection, np.arange(12), PublishedScoring())
    pairs = draw_pairs(collection, scaling, np.random.default_rng(0))
    other_species, other_specimen = (pairs.differences[0] > 0).T
    assert pairs.genuine.sum() == 12 == (~pairs.genuine).sum()
    assert (other_species == ~pairs.genuine).all() and other_specimen[pairs.genuine].all()


@pytest.mark.parametrize("rule", RULES)
def test_an_image_meets_every_image_but_those_of_its_own_specimen(rule):
    collection = collection_of([[2, 1], [1, 1, 3]])
    places = np.random.default_rng(0).random((8, 1))
    identification = Identification(collection)
    scores = identification.scores(0.3 - np.concatenate(list(identification.differences(places)))[:, 0], rule)
    for image, species in np.ndindex(scores.shape):
        met = (collection.classes == species) & (collection.specimens != collection.specimens[image])
        expected = RULES[rule](0.3 - np.abs(places[met] - places[image])).log_odds[0]
        assert scores[image, species] == pytest.approx(expected, abs=1e-6)


def test_a_descriptor_that_knows_only_specimens_identifies_nothing():
    random = np.random.default_rng(0)
    species_marks, specimen_marks = random.normal(size=(15, 6)), random.normal(size=(15, 6, 6))

    def vectors(species, specimen):
        mark = specimen_marks[species, specimen] + random.normal(0, 0.01, 6)
        return {"lpq": species_marks[species] + 0.1 * mark, "surf": mark}

    run = dissimilarity.run(collection_of([[2] * 6] * 15, vectors), seed=0)
    assert run.rates["surf"] < 40
    assert min(run.rates[name] for name in ("lpq", "ola", "a-priori", "mcb-a-posteriori")) > 90
    assert run.oracle >= run.rates["lpq"] == run.ensembles[frozenset(["lpq"])]
    assert run.chosen["ola"]["lpq"] > 95


def test_the_one_against_rest_svm_is_scikit_learns():
    random = np.random.default_rng(0)
    known, classes, unknown = random.random((40, 3)), np.arange(40) % 4, random.random((9, 3))
    theirs = OneVsRestClassifier(SVC(C=30, gamma=0.25 / known.var(axis=0).sum())).fit(known, classes)
    ours = CLASSIFIERS["SVM"][0](known, classes, unknown, 30, 0.25)
    np.testing.assert_allclose(ours, theirs.decision_function(unknown), atol=1e-2)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_the_pieces_of_an_image_stay_on_one_side(classifier):
    """Pieces are copies of their image and say nothing of its class, so only a leak could beat chance."""
    random = np.random.default_rng(0)
    collection = collection_of([[1] * 20] * 4)
    features = random.random((80, 1, 40)).repeat(4, axis=1)
    outcome = classify(classifier, features, collection.classes, split_images(collection, database.SHARES, random))
    assert len(outcome.truth) == 32 * 4 and outcome.rate() < 50


def test_images_are_cut_as_in_table_8():
    image = np.zeros((96, 126, 3), np.uint8)
    image[:, :42] = np.random.default_rng(0).integers(0, 256, (96, 42, 1))
    features = PaperFeatureExtractor(110)(image)
    textured = {count: (features[f"glcm-{count}"][:, 0] > 0).tolist() for count in (2, 3, 4, 6, 9)}
    assert textured == {2: [1, 0], 3: [1, 0, 0], 4: [1, 0] * 2, 6: [1, 0, 0] * 2, 9: [1, 0, 0] * 3}
