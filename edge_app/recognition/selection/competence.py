"""How far each matcher can be trusted about a pair, from its record on the nearest validation pairs.

Those are the pair's region of competence. Enrolled species need not be the ones trained on, so its only labels are
genuine and impostor. A measure takes a region and the `[pair, neighbour]` that count, and gives `[descriptor, pair]`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from edge_app.arrays import Flags, Floats, Integers
from edge_app.recognition.selection.fusion import ValidationPairs, probability

SIMILARITY = 0.7  # Algorithm 3 keeps a neighbour if more than this share of the matchers answer it as they do the pair


@dataclass(frozen=True)
class Region:
    """Each pair's nearest validation pairs, the nearest first, and how the matchers did on them."""

    log_odds: Floats
    """`[descriptor, pair]`: the answers among which to choose."""
    ranking: Integers
    """`[descriptor]`: the descriptors from the most to the least accurate over all validation pairs."""
    correct: Floats
    """`[pair, neighbour, descriptor]`: one where the matcher is right about the neighbour, else zero."""
    support: Floats
    """`[pair, neighbour, descriptor]`: the probability that the matcher gives to the truth about the neighbour."""
    genuine: Flags
    """`[pair, neighbour]`."""
    closeness: Floats
    """`[pair, neighbour]`: one over the distance."""
    similar: Flags
    """`[pair, neighbour]`: whether the pool behaves on the neighbour as it does on the pair."""

    def nearest(self, count: int) -> "Region":
        per_neighbour = ("correct", "support", "genuine", "closeness", "similar")
        return replace(self, **{name: getattr(self, name)[:, :count] for name in per_neighbour})


class RegionFinder:
    """Searches all descriptors' differences side by side, each scaled so that it has an equal say in the distance."""

    def __init__(self, validation: ValidationPairs) -> None:
        self._genuine = validation.genuine.astype(bool)
        self._centres = [part.mean(axis=0, dtype=np.float32) for part in validation.differences]
        spreads = [part.var(axis=0, dtype=np.float64).sum() ** 0.5 for part in validation.differences]
        self._scales = [np.float32(1 / spread if spread else 0) for spread in spreads]
        self._points = self._place(validation.differences)
        self._squares = np.square(self._points).sum(axis=1)
        self._answers = _answers(validation.log_odds)
        self._correct = (self._answers == np.where(self._genuine, 1, -1)[:, None]).astype(np.float32, order="C")
        truthward = np.where(self._genuine, validation.log_odds, -validation.log_odds)
        self._support = probability(truthward).T.astype(np.float32, order="C")
        self._ranking = np.argsort(-self._correct.sum(axis=0), kind="stable")

    def around(self, log_odds: Floats, differences: tuple[Floats, ...], count: int) -> Region:
        """The `count` nearest validation pairs of each pair, or all of them if there are fewer."""
        points = self._place(differences)
        squared = self._squares - 2 * (points @ self._points.T) + np.square(points).sum(axis=1, keepdims=True)
        neighbours = np.argsort(squared, axis=1)[:, :count]
        distances = np.sqrt(np.take_along_axis(squared, neighbours, axis=1).clip(min=1e-12))
        # Answers are ±1, so their product counts agreements less disagreements.
        balance = np.take_along_axis(_answers(log_odds) @ self._answers.T, neighbours, axis=1)
        agreements = (balance.astype(np.float64) + len(log_odds)) / 2
        return Region(
            log_odds=log_odds,
            ranking=self._ranking,
            correct=self._correct.take(neighbours, axis=0),
            support=self._support.take(neighbours, axis=0),
            genuine=self._genuine[neighbours],
            closeness=1 / distances,
            similar=agreements / len(log_odds) > SIMILARITY,
        )

    def _place(self, differences: tuple[Floats, ...]) -> Floats:
        parts = zip(differences, self._centres, self._scales, strict=True)
        return np.hstack([(part - centre) * scale for part, centre, scale in parts], dtype=np.float32)


def _answers(log_odds: Floats) -> Floats:
    """`[pair, descriptor]`: 1 for genuine and −1 for impostor."""
    return np.where(log_odds.T > 0, 1, -1).astype(np.float32)


Measure = Callable[[Region, Flags], Floats]


def overall_accuracy(region: Region, counted: Flags) -> Floats:
    """OLA (Woods, Kegelmeyer and Bowyer, 1997): the share of neighbours that the matcher gets right."""
    return _mean(region.correct, counted)


def class_accuracy(region: Region, counted: Flags) -> Floats:
    """LCA (the same paper): that share among the neighbours that truly are what the matcher calls the pair."""
    return _mean_in_answered_class(region, region.correct, counted)


def a_priori(region: Region, counted: Flags) -> Floats:
    """Giacinto and Roli (1999): the mean probability given to the truth, with near neighbours weighing more."""
    return _mean(region.support, counted * region.closeness)


def a_posteriori(region: Region, counted: Flags) -> Floats:
    """The same paper: that mean among the neighbours that truly are what the matcher calls the pair."""
    return _mean_in_answered_class(region, region.support, counted * region.closeness)


def correct_count(region: Region, counted: Flags) -> Floats:
    """KNORA-Union (Ko, Sabourin and Britto, 2008): how many neighbours the matcher gets right."""
    return _sum(region.correct, counted)


def correct_run(region: Region, counted: Flags) -> Floats:
    """KNORA-Eliminate (the same paper): how many it gets right, from the nearest on, before its first mistake."""
    return _sum(np.minimum.accumulate(region.correct, axis=1), counted)


def _mean_in_answered_class(region: Region, merit: Floats, weights: Floats) -> Floats:
    genuine, impostor = _mean(merit, weights * region.genuine), _mean(merit, weights * ~region.genuine)
    return np.where(region.log_odds > 0, genuine, impostor)


def _mean(merit: Floats, weights: Floats) -> Floats:
    """A weighted mean over neighbours, which is zero where none has any weight."""
    whole = weights.sum(axis=1)
    return np.asarray(_sum(merit, weights) / np.where(whole > 0, whole, 1))


def _sum(merit: Floats, weights: Floats) -> Floats:
    return np.asarray((weights[:, None].astype(np.float32) @ merit)[:, 0].T)
