"""From competence `[descriptor, pair]` to a verdict: believe one matcher, or let some of them vote."""

from collections.abc import Callable

import numpy as np

from edge_app.arrays import Floats
from edge_app.recognition.selection.fixed import vote
from edge_app.recognition.selection.interface import Selection
from edge_app.recognition.selection.region import Region

Choice = Callable[[Region, Floats], Selection]

LEAD = 0.1  # Algorithm 3's "significantly better": more competent than every other matcher by more than this


def most_competent(region: Region, competence: Floats) -> Selection:
    """Among equals, the matcher that is most accurate over all validation pairs."""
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
    """Where no matcher has earned a vote, each has one."""
    return vote(region.log_odds, competence + ~competence.any(axis=0))
