"""Training one descriptor's matcher: an RBF SVM by grid search, and Platt's sigmoid on pairs that it has not seen."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import optimize
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from edge_app.arrays import Flags, Floats, Integers

MOST_TRAINING_PAIRS = 600
"""Also the most support vectors that a matcher can have."""
_GAMMAS = (1.0, 2.5, 6.0)  # Over the mean squared length of a difference. Powers of about 2.5 suffice.
_PENALTIES = (0.05, 0.3, 2.0, 12.0)
# What a less regularised SVM must gain: this much area under the ROC curve, and this share of the area still lost.
_WORTHWHILE_AREA, _WORTHWHILE_SHARE = 0.002, 0.15


class Matcher(BaseEstimator):  # type: ignore[misc]  # scikit-learn has no annotations
    """A fitted SVM, and the line that turns its decision values into log-odds."""

    def __init__(self, svm: SVC, slope: float, intercept: float) -> None:
        self.svm = svm
        self.slope = slope
        self.intercept = intercept

    def predict(self, differences: Floats) -> Floats:
        return np.asarray(self.slope * self.svm.decision_function(differences) + self.intercept)


@dataclass(frozen=True)
class Trained:
    final: Matcher
    halves: tuple[Matcher, Matcher]
    """`halves[h]` learnt nothing about the classes of `half_of(...) == h`, so it is the one to test them with."""
    held_out: Floats
    """Each pair's log-odds, from the half that did not see it."""


def half_of(classes: Integers) -> Integers:
    return classes % 2


def train_matcher(differences: Floats, genuine: Flags, classes: Integers, *, by_size: bool = False) -> Trained:
    """`classes` is `[pair, 2]`, the image's and the reference's.

    With `by_size`, the SVM is taught each difference spread evenly over the dimensions, so that it learns only how
    large a genuine one is. From a few images it would learn dimensions that mean nothing in the final whitening.
    """
    taught = np.broadcast_to(differences.mean(axis=1, keepdims=True), differences.shape) if by_size else differences
    halves = half_of(classes)
    training = [_pairs_without(half, halves, genuine) for half in (0, 1)]
    gamma, penalty = _grid_search(differences, taught, genuine, training, halves[:, 0])
    training.append(np.arange(len(genuine))[:MOST_TRAINING_PAIRS])
    svms = [SVC(C=penalty, gamma=gamma, class_weight="balanced").fit(taught[on], genuine[on]) for on in training]

    # The three SVMs are put on one scale, so that thresholds found with the halves hold for the final one.
    decisions = np.array([_decisions(svm, differences) for svm in svms])
    centres, spreads = decisions.mean(axis=1), decisions.std(axis=1) + 1e-9
    held_out = ((decisions.T - centres) / spreads)[np.arange(len(genuine)), halves[:, 0]]
    slope, intercept = fit_platt(held_out, genuine)
    first, second, final = (
        Matcher(svm, slope / spread, intercept - slope * centre / spread)
        for svm, centre, spread in zip(svms, centres, spreads, strict=True)
    )
    return Trained(final, (first, second), slope * held_out + intercept)


def fit_platt(decisions: Floats, genuine: Flags) -> tuple[float, float]:
    """Platt's (1999) slope and intercept. His softened targets keep the slope finite where the pairs separate."""
    positives, negatives = genuine.sum(), (~genuine).sum()
    targets = np.where(genuine, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(line: Floats) -> float:
        log_odds = line[0] * decisions + line[1]
        return float((np.logaddexp(0, log_odds) - targets * log_odds).sum())

    slope, intercept = optimize.minimize(loss, [1.0, 0.0], bounds=[(0, None), (None, None)]).x
    return float(slope), float(intercept)


def _pairs_without(half: int, halves: Integers, genuine: Flags) -> Integers:
    """Pairs that touch no class of one half, or come as close to that as a bank of few species allows."""
    for allowed in ((halves != half).all(axis=1), halves[:, 0] != half, np.ones_like(genuine)):
        kinds = [np.flatnonzero(allowed & (genuine == kind))[: MOST_TRAINING_PAIRS // 2] for kind in (True, False)]
        if min(map(len, kinds)):
            break
    return np.concatenate(kinds)


def _grid_search(
    differences: Floats, taught: Floats, genuine: Flags, training: list[Integers], tested: Integers
) -> tuple[float, float]:
    """The gamma and C that best rank the pairs of species that the SVM has not seen."""
    scale = float((differences**2).sum(axis=1).mean()) + 1e-12
    distances = [euclidean_distances(differences, taught[on], squared=True) / scale for on in training]
    among = [euclidean_distances(taught[on], squared=True) / scale for on in training]
    areas: dict[tuple[float, float], list[float]] = {}
    for gamma, half in product(_GAMMAS, np.unique(tested)):
        kernel, on, testing = np.exp(-gamma * distances[half]), training[half], tested == half
        own = np.exp(-gamma * among[half])
        for penalty in _PENALTIES:
            svm = SVC(C=penalty, kernel="precomputed", class_weight="balanced").fit(own, genuine[on])
            decisions = kernel[testing][:, svm.support_] @ svm.dual_coef_[0]
            areas.setdefault((penalty, gamma), []).append(roc_auc_score(genuine[testing], decisions))
    means = {point: float(np.mean(values)) for point, values in areas.items()}
    best = max(means.values())
    enough = best - max(_WORTHWHILE_AREA, _WORTHWHILE_SHARE * (1 - best))
    least = min(penalty for (penalty, _), mean in means.items() if mean >= enough)
    return max(_GAMMAS, key=lambda gamma: means[least, gamma]) / scale, least


def _decisions(svm: SVC, differences: Floats) -> Floats:
    """As `decision_function`, but by matrix products."""
    kernel = np.exp(-svm.gamma * euclidean_distances(differences, svm.support_vectors_, squared=True))
    return np.asarray(kernel @ svm.dual_coef_[0] + svm.intercept_[0])
