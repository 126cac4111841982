"""The 2013 paper's experiments: k-NN, LDA and SVM classifiers that are trained and tested on the same species."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from edge_app.arrays import Flags, Floats, Integers
from export.reproduce.features import CUTS, EROSIONS
from export.reproduce.measures import Roc, percent
from export.reproduce.splits import split_images
from export.training.collection import Collection

Hyperparameters = tuple[float, ...]
SHARES = (0.4, 0.2, 0.4)
TEXTURES = ("glcm", "lbp_u2")
PAPER_EROSIONS = 6


@dataclass(frozen=True)
class Classified:
    """A tuned classifier's results on the test cases."""

    settings: Hyperparameters
    validation_rate: float
    truth: Integers
    scores: Floats
    """`[test case, class]`, where a case is an image or a piece of one."""

    def rate(self, among: int | None = None) -> float:
        """The recognition rate on the test cases, or on those of one class."""
        right = self.scores.argmax(axis=1) == self.truth
        return percent(right if among is None else right[self.truth == among])

    def roc(self) -> Roc:
        return Roc.of(self.truth == 1, self.scores[:, 1] - self.scores[:, 0])


def _nearest_neighbours(known: Floats, classes: Integers, unknown: Floats, count: float) -> Any:
    return KNeighborsClassifier(min(int(count), len(known))).fit(known, classes).predict_proba(unknown)


def _linear_discriminant(known: Floats, classes: Integers, unknown: Floats) -> Any:
    # Histograms sum to one, so their covariance is singular. The tiny shrinkage only makes it invertible.
    return LinearDiscriminantAnalysis("lsqr", shrinkage=1e-6).fit(known, classes).predict_proba(unknown)


def _one_against_rest(known: Floats, classes: Integers, unknown: Floats, cost: float, sharpness: float) -> Any:
    gamma = sharpness / (known.var(axis=0).sum() or 1)
    kernel = rbf_kernel(known, gamma=gamma)  # worked out once for all the classes' machines
    weights, biases = np.zeros((len(known), classes.max() + 1)), np.zeros(classes.max() + 1)
    for index in range(len(biases)):
        machine = SVC(C=cost, kernel="precomputed").fit(kernel, classes == index)
        weights[machine.support_, index], biases[index] = machine.dual_coef_[0], machine.intercept_[0]
    return rbf_kernel(unknown, known, gamma=gamma) @ weights + biases


CLASSIFIERS: dict[str, tuple[Any, Sequence[Hyperparameters]]] = {
    "k-NN": (_nearest_neighbours, list(product((1, 3, 5, 7, 9)))),
    "LDA": (_linear_discriminant, [()]),
    "SVM": (_one_against_rest, list(product((1, 30, 1000), (1 / 64, 1 / 16, 1 / 4, 1)))),
}


def classify(
    classifier: str,
    features: Floats,
    classes: Integers,
    parts: Sequence[Flags],
    settings: Hyperparameters | None = None,
) -> Classified:
    """Train, tune and test on `[image, piece, value]`; `parts` flags each one's images. Given settings, skip tuning."""
    training, validation, test = (features[part].reshape(-1, features.shape[2]).astype(float) for part in parts)
    known_classes, validation_classes, truth = (classes[part].repeat(features.shape[1]) for part in parts)
    scaler = MinMaxScaler().fit(training)
    known, unknown = scaler.transform(training), scaler.transform(np.vstack([validation, test]))
    score, grid = CLASSIFIERS[classifier]
    outcomes = []
    for candidate in grid if settings is None else [settings]:
        on_validation, on_test = np.split(score(known, known_classes, unknown, *candidate), [len(validation)])
        rate = percent(on_validation.argmax(axis=1) == validation_classes)
        outcomes.append(Classified(candidate, rate, truth, on_test))
    return max(outcomes, key=lambda outcome: outcome.validation_rate)


@dataclass
class Problem:
    """One run's results on one classification problem: species, or hardwood against softwood."""

    whole: dict[tuple[str, str], Classified] = field(default_factory=dict)
    """The results on whole images, by features and classifier."""
    pieces: dict[str, dict[int, float]] = field(default_factory=dict)
    """By features and number of pieces: the SVM's rate."""
    erosions: dict[str, dict[int, float]] = field(default_factory=dict)
    """By classifier and number of erosions: the rate on the validation images."""


def run(collection: Collection, groups: Integers, seed: int) -> tuple[Problem, Problem | None]:
    """Classify species, and also hardwood against softwood where the data set has both.

    `groups` is, for each species, 0 for softwood, 1 for hardwood or −1 for unknown.
    """
    parts = split_images(collection, SHARES, np.random.default_rng(seed))
    features = {name: collection.views(name, np.arange(len(parts[0])))[:, 0] for name in collection.descriptors}

    def solve(classes: Integers, *, sweep_erosions: bool) -> Problem:
        usable = [part & (classes >= 0) for part in parts]
        problem = Problem()
        for name, variant in [("structural", PAPER_EROSIONS), *((texture, 1) for texture in TEXTURES)]:
            for classifier in CLASSIFIERS:
                problem.whole[name, classifier] = classify(classifier, features[f"{name}-{variant}"], classes, usable)
        for name in TEXTURES:
            tuned = problem.whole[name, "SVM"].settings
            problem.pieces[name] = {
                count: classify("SVM", features[f"{name}-{count}"], classes, usable, tuned).rate() for count in CUTS
            }
        for classifier in CLASSIFIERS if sweep_erosions else ():
            problem.erosions[classifier] = {
                count: classify(classifier, features[f"structural-{count}"], classes, usable).validation_rate
                for count in EROSIONS
            }
        return problem

    species = solve(collection.classes, sweep_erosions=False)
    return species, solve(groups[collection.classes], sweep_erosions=True) if {0, 1} <= set(groups) else None
