"""Measures of how far each matcher can be trusted about one pair, from its record on that pair's neighbours.

Each takes a region and which of its neighbours count, `[pair, neighbour]`, and gives `[descriptor, pair]`.
"""

from collections.abc import Callable

import numpy as np

from edge_app.arrays import Flags, Floats
from edge_app.recognition.selection.region import Region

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
    """Zero where no neighbour has any weight."""
    whole = weights.sum(axis=1)
    return np.asarray(_sum(merit, weights) / np.where(whole > 0, whole, 1))


def _sum(merit: Floats, weights: Floats) -> Floats:
    return np.asarray((weights[:, None].astype(np.float32) @ merit)[:, 0].T)
