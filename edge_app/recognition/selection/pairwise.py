"""The 2015 paper's dynamic selection, pair by pair: find the region, measure competence there, choose."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge_app.arrays import Floats
from edge_app.recognition.selection import choice, competence
from edge_app.recognition.selection.interface import Comparison, Selection, Selector, ValidationPairs
from edge_app.recognition.selection.region import Region, RegionFinder


@dataclass(frozen=True)
class PairMethod:
    measure: competence.Measure
    choose: choice.Choice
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

        def selector(comparison: Comparison) -> Selection:
            return self.select(finder.around(comparison.log_odds, comparison.differences, self.neighbours))

        return selector


# Each neighbourhood is the size that the paper found best. It gives none for KNORA, whose usual size is seven.
METHODS = {
    "ola": PairMethod(competence.overall_accuracy, choice.most_competent, 300),
    "lca": PairMethod(competence.class_accuracy, choice.most_competent, 13),
    "a-priori": PairMethod(competence.a_priori, choice.most_competent, 15),
    "a-posteriori": PairMethod(competence.a_posteriori, choice.most_competent, 8),
    "mcb-ola": PairMethod(competence.overall_accuracy, choice.outstanding_or_vote, 4, by_behaviour=True),
    "mcb-lca": PairMethod(competence.class_accuracy, choice.outstanding_or_vote, 60, by_behaviour=True),
    "mcb-a-priori": PairMethod(competence.a_priori, choice.outstanding_or_vote, 195, by_behaviour=True),
    "mcb-a-posteriori": PairMethod(competence.a_posteriori, choice.outstanding_or_vote, 8, by_behaviour=True),
    "knora-e": PairMethod(competence.correct_run, choice.vote_of_the_best, 7),
    "knora-u": PairMethod(competence.correct_count, choice.vote_by_competence, 7),
}
PAIR_METHODS: dict[str, Callable[[ValidationPairs], Selector]] = {name: method.fit for name, method in METHODS.items()}
