"""Cross-validation: fit, enrol and score through the station's own code, into the trials that all measures read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from edge_app.arrays import Flags
from edge_app.recognition.calibration import Evidence
from edge_app.recognition.lda import Probe
from edge_app.recognition.scoring import Matchers, Scorer, Scores
from edge_app.recognition.selection.dynamic import make_selector
from edge_app.recognition.selection.fusion import ValidationPairs
from export.training.collection import Collection
from export.training.folds import Fold, make_folds, split
from export.training.pairs import make_pairs
from export.training.pools import Pool
from export.training.svm import half_of, matcher_graph, train_matcher

_FEW_IMAGES = 12
_CHECKED_PAIRS = 200
_VALIDATION_PAIRS = 1000
Item = TypeVar("Item")
Key = TypeVar("Key")


@dataclass(frozen=True)
class Trial:
    """The result of scoring one picture against one fold's bank."""

    image: int
    view: int
    """0 for the image itself, then its augmented copies."""
    truth: int
    stranger: bool
    """Its class was hidden from the bank."""
    full_bank: bool
    """The fold's other strangers had been enrolled, so every class took part."""
    scores: Scores
    evidence: Evidence

    @property
    def best(self) -> int:
        return int(self.evidence.classes[self.evidence.scores.argmax()])


class CrossValidation:
    def __init__(self, collection: Collection, pool: Pool, seed: int) -> None:
        self.collection = collection
        self._pool = pool
        self.split = split(collection, seed)
        self.folds = make_folds(collection, self.split, seed, pool.scoring)
        self._pairs = make_pairs(self.folds, collection.classes, seed, pool.scoring)
        by_size = pool.scoring.uses_lda and len(collection.references) < _FEW_IMAGES
        self._trained = [
            train_matcher(differences, self._pairs.genuine, self._pairs.classes, by_size=by_size)
            for differences in self._pairs.differences
        ]
        selectors = [make_selector(pool.selector, partial(self.validation_pairs, half)) for half in (0, 1)]
        self._halves = [(Matchers(self.graphs(half)), selectors[half]) for half in (0, 1)]

    @cached_property
    def trials(self) -> list[Trial]:
        return [trial for fold in self.folds for trial in self._run(fold)]

    def graphs(self, half: int | None = None) -> list[bytes]:
        """Each descriptor's final matcher, or the one that tests half of the classes, checked against scikit-learn."""
        return [
            matcher_graph(trained.final if half is None else trained.halves[half], differences[:_CHECKED_PAIRS])
            for trained, differences in zip(self._trained, self._pairs.differences, strict=True)
        ]

    def validation_pairs(self, half: int | None = None) -> ValidationPairs:
        """Return the pairs for per-pair selectors. With `half`, its classes' images are left out if others exist."""
        outside = half_of(self._pairs.classes[:, 0]) != half
        kept = np.flatnonzero(outside | ~outside.any())[:_VALIDATION_PAIRS]
        log_odds = np.array([trained.held_out[kept] for trained in self._trained])
        return ValidationPairs(
            log_odds, tuple(each[kept] for each in self._pairs.differences), self._pairs.genuine[kept]
        )

    def try_views(self, fold: Fold, image: int, probe: Probe, *, stranger: bool, full_bank: bool) -> Iterator[Trial]:
        """Yield a trial for each view of an image that the fold's LDA projection has not seen."""
        truth = self.collection.classes[image]
        scorer = Scorer(fold.gallery, *self._halves[half_of(truth)], self._pool.scoring)
        among: Flags = ~fold.strangers | full_bank
        among[truth] = not stranger
        for view, (vector, ood_score) in enumerate(zip(probe.vector, probe.ood_score, strict=True)):
            scores = scorer.score(vector, scorer.shortlist(vector, among))
            known = (fold.specimens[scores.classes], fold.unfitted[scores.classes])
            evidence = Evidence(scores.classes, scores.fused, *known, float(ood_score))
            yield Trial(image, view, int(truth), stranger, full_bank, scores, evidence)

    def _run(self, fold: Fold) -> Iterator[Trial]:
        for image, probe in fold.probes.items():
            stranger = not fold.left_out[image]
            if stranger or not fold.strangers[self.collection.classes[image]]:
                yield from self.try_views(fold, image, probe, stranger=stranger, full_bank=False)
            if not stranger or fold.strangers.sum() > 1:
                yield from self.try_views(fold, image, probe, stranger=stranger, full_bank=True)


def known(trials: Sequence[Trial]) -> list[Trial]:
    """Select the closed-set trials: held-out images against a bank of every class."""
    return [trial for trial in trials if trial.full_bank and not trial.stranger]


def strangers(trials: Sequence[Trial]) -> list[Trial]:
    """Select the open-set trials: images against a bank that never knew their species."""
    return [trial for trial in trials if trial.stranger and not trial.full_bank]


def is_right(trial: Trial) -> bool:
    return trial.best == trial.truth


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
