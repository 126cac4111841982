"""Dynamic classifier selection, once a frame or, as in the 2015 paper, for each pair.

Picking one classifier for each pair loses to plain averaging when all of them are good. The default therefore averages
the competent ones for each frame, which keeps that gain and still drops a descriptor that fails on this kind of wood.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge_app.arrays import Floats
from edge_app.errors import BankError
from edge_app.recognition.selection import competence as competence
from edge_app.recognition.selection.competence import Region, RegionFinder
from edge_app.recognition.selection.fusion import (
    FIXED_RULES,
    MatcherOutputs,
    Selection,
    Selector,
    ValidationPairs,
    vote,
)

_KEENNESS = 10.0  # A lead of 0.1 in competence, which runs from about 0 to 0.7, multiplies a weight by e.
_LEAST_TRUST = 0.1  # Of the most competent descriptor's weight.


def select_for_frame(outputs: MatcherOutputs) -> Selection:
    competence = outputs.competence.sum(axis=1) / max(1, outputs.competence.shape[1])
    trust = np.exp(_KEENNESS * (competence - competence.max()))
    trust[trust < _LEAST_TRUST] = 0
    weights = trust / trust.sum()
    return Selection(np.broadcast_to(weights[:, None], outputs.log_odds.shape), weights @ outputs.log_odds)


Choice = Callable[[Region, Floats], Selection]

LEAD = 0.1  # Algorithm 3's "significantly better": more competent than every other matcher by more than this


def most_competent(region: Region, competence: Floats) -> Selection:
    """Choose one matcher. A tie goes to the one that is most accurate over all validation pairs."""
    best = region.ranking[competence[region.ranking].argmax(axis=0)]
    weights = (np.arange(len(competence))[:, None] == best).astype(np.float64)
    return Selection(weights, (weights * region.log_odds).sum(axis=0))


def outstanding_or_vote(region: Region, competence: Floats) -> Selection:
    """Lines 15 to 20 of Algorithm 3: the best matcher if it stands out, else the whole pool's majority."""
    stands_out = (competence.max(axis=0) - competence <= LEAD + 1e-6).sum(axis=0) == 1
    best, majority = most_competent(region, competence), vote(region.log_odds)
    return Selection(
        np.where(stands_out, best.weights, majority.weights), np.where(stands_out, best.log_odds, majority.log_odds)
    )


def vote_of_the_best(region: Region, competence: Floats) -> Selection:
    return vote(region.log_odds, competence == competence.max(axis=0))


def vote_by_competence(region: Region, competence: Floats) -> Selection:
    """Give each matcher as many votes as its competence, or one each where none has any."""
    return vote(region.log_odds, competence + ~competence.any(axis=0))


@dataclass(frozen=True)
class PairMethod:
    measure: competence.Measure
    choose: Choice
    neighbours: int
    by_behaviour: bool = False
    """Multiple classifier behaviour (Giacinto and Roli, 2001): count only neighbours that the pool answers alike."""

    def competence(self, region: Region) -> Floats:
        """`[descriptor, pair]`. Where no neighbour is answered alike, all of them count."""
        if self.by_behaviour:
            return self.measure(region, region.similar | ~region.similar.any(axis=1, keepdims=True))
        return self.measure(region, np.ones_like(region.similar))

    def select(self, region: Region) -> Selection:
        return self.choose(region, self.competence(region))

    def fit(self, validation: ValidationPairs) -> Selector:
        finder = RegionFinder(validation)

        def selector(outputs: MatcherOutputs) -> Selection:
            return self.select(finder.around(outputs.log_odds, outputs.differences, self.neighbours))

        return selector


# Each neighbourhood is the size that the paper found best. It gives none for KNORA, whose usual size is seven.
METHODS = {
    "ola": PairMethod(competence.overall_accuracy, most_competent, 300),
    "lca": PairMethod(competence.class_accuracy, most_competent, 13),
    "a-priori": PairMethod(competence.a_priori, most_competent, 15),
    "a-posteriori": PairMethod(competence.a_posteriori, most_competent, 8),
    "mcb-ola": PairMethod(competence.overall_accuracy, outstanding_or_vote, 4, by_behaviour=True),
    "mcb-lca": PairMethod(competence.class_accuracy, outstanding_or_vote, 60, by_behaviour=True),
    "mcb-a-priori": PairMethod(competence.a_priori, outstanding_or_vote, 195, by_behaviour=True),
    "mcb-a-posteriori": PairMethod(competence.a_posteriori, outstanding_or_vote, 8, by_behaviour=True),
    "knora-e": PairMethod(competence.correct_run, vote_of_the_best, 7),
    "knora-u": PairMethod(competence.correct_count, vote_by_competence, 7),
}
PAIR_METHODS: dict[str, Callable[[ValidationPairs], Selector]] = {name: method.fit for name, method in METHODS.items()}


_READY: dict[str, Selector] = {"frame": select_for_frame, **FIXED_RULES}
SELECTORS = (*_READY, *PAIR_METHODS)


def make_selector(name: str, validation: Callable[[], ValidationPairs]) -> Selector:
    """Return the selector of this name, or raise `BankError`. Only the per-pair methods call `validation`."""
    if name not in SELECTORS:
        raise BankError(f"the bank uses a selector, '{name}', that this version lacks: upgrade it")
    return _READY[name] if name in _READY else PAIR_METHODS[name](validation())
