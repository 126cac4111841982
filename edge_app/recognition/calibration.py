"""Turning scores into probabilities, "none of these" among them, and the thresholds at which a statement is sure.

Nothing here belongs to one species, so a calibration holds for species that are enrolled later.
"""

from dataclasses import dataclass

import msgspec
import numpy as np

from edge_app.arrays import Flags, Floats, Integers
from edge_app.recognition.selection.fusion import probability

CAUTION = 2.0
"""A class of one specimen needs this many times the usual odds, since nothing shows how its trees vary."""


@dataclass(frozen=True)
class Evidence:
    """All that a probability depends on. The arrays run over the shortlist."""

    classes: Integers
    scores: Floats
    specimens: Integers
    enrolled: Flags
    ood_score: float
    captures: int = 1

    def in_bank_features(self) -> Floats:
        """Return the inputs of the in-bank regression. Each is signed so that more means "in the bank"."""
        order = np.argsort(-self.scores, kind="stable")
        best, ranked = order[0], self.scores[order]
        rivals = ranked[1:5] if len(ranked) > 1 else ranked
        return np.array(
            [
                ranked[0],
                ranked[0] - rivals[0],
                ranked[0] - rivals.mean(),
                -self.ood_score,
                -1 / self.specimens[best],
                -float(self.enrolled[best]),
            ]
        )


class Calibration(msgspec.Struct, frozen=True, kw_only=True):
    sharpness: float
    """The softmax's inverse temperature, which turns differences between scores into log-odds between classes."""
    in_bank_weights: tuple[float, float, float, float, float, float] = msgspec.field(name="sign_weights")
    offset: float
    """With `in_bank_weights`, gives the log-odds that the wood is in the bank."""
    capture_gain: float
    """How much firmer all log-odds grow with many captures."""
    ood_threshold: float = msgspec.field(name="strangest")
    """A picture whose out-of-distribution score is above this is not of the kind that the bank was made from."""
    least_score: float
    """No class is sure below this. It guards small banks, which have met few strangers."""
    threshold: float = msgspec.field(name="sure")
    threshold_enrolled: float = msgspec.field(name="sure_enrolled")
    """The probabilities needed to be sure of a class that the model was fitted on, and of one enrolled later."""
    accuses: bool
    """False where no species had a second specimen, so that the risk of accusing honest wood is unknown."""

    def probabilities(self, evidence: Evidence) -> Floats:
        """Return a probability for each class of the shortlist. The remainder up to 1 is for "none of these"."""
        if evidence.ood_score > self.ood_threshold:
            return np.zeros(len(evidence.classes))
        firmness = 1 + self.capture_gain * (1 - 1 / evidence.captures)
        odds = np.exp(firmness * self.sharpness * (evidence.scores - evidence.scores.max()))
        in_bank = probability(firmness * (evidence.in_bank_features() @ self.in_bank_weights + self.offset))
        return np.asarray(in_bank * odds / odds.sum())

    def threshold_for(self, evidence: Evidence, *, cautious: bool = False) -> float:
        """Return the probability that a statement resting on the best class needs to be sure."""
        best = evidence.scores.argmax()
        if evidence.scores[best] < self.least_score:
            return np.inf
        threshold = self.threshold_enrolled if evidence.enrolled[best] else self.threshold
        return 1 - (1 - threshold) / (CAUTION if cautious or evidence.specimens[best] < 2 else 1)
