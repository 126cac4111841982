"""The 2013 paper's three classifiers, each tuned on held-out validation images."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from edge_app.arrays import Flags, Floats, Integers
from export.reproduce.measures import Roc, percent

Settings = tuple[float, ...]


@dataclass(frozen=True)
class Classified:
    settings: Settings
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


CLASSIFIERS: dict[str, tuple[Any, Sequence[Settings]]] = {
    "k-NN": (_nearest_neighbours, list(product((1, 3, 5, 7, 9)))),
    "LDA": (_linear_discriminant, [()]),
    "SVM": (_one_against_rest, list(product((1, 30, 1000), (1 / 64, 1 / 16, 1 / 4, 1)))),
}


def classify(
    classifier: str, features: Floats, classes: Integers, parts: Sequence[Flags], settings: Settings | None = None
) -> Classified:
    """Train, tune and test on `[image, piece, value]`; `parts` flags each one's images. Given settings, skip tuning."""
    training, validation, test = (features[part].reshape(-1, features.shape[2]).astype(float) for part in parts)
    taught, checked, truth = (classes[part].repeat(features.shape[1]) for part in parts)
    scaler = MinMaxScaler().fit(training)
    known, unknown = scaler.transform(training), scaler.transform(np.vstack([validation, test]))
    score, grid = CLASSIFIERS[classifier]
    outcomes = []
    for candidate in grid if settings is None else [settings]:
        on_validation, on_test = np.split(score(known, taught, unknown, *candidate), [len(validation)])
        outcomes.append(Classified(candidate, percent(on_validation.argmax(axis=1) == checked), truth, on_test))
    return max(outcomes, key=lambda outcome: outcome.validation_rate)
