"""What the probabilities allow one to say: the outcome, and whether a declaration holds."""

from collections.abc import Collection

import numpy as np

from edge_app.recognition.calibration import Calibration, Evidence
from edge_app.recognition.finding import Claim, Outcome

UNKNOWN = 0.7
"""The probability of "none of these" from which wood is like nothing in the bank."""
PLAUSIBLE = 0.005
"""A class this probable cannot be ruled out."""


class Posterior:
    """The calibrated probabilities of the shortlisted `classes`, best first, and that of `none` of them."""

    def __init__(self, calibration: Calibration, evidence: Evidence) -> None:
        self._calibration = calibration
        self.evidence = evidence
        order = np.argsort(-evidence.scores, kind="stable")
        self.classes = evidence.classes[order]
        self.probabilities = calibration.probabilities(evidence)[order]
        self.none = max(0.0, 1 - float(self.probabilities.sum()))
        self.out_of_distribution = evidence.ood_score > calibration.ood_threshold

    @property
    def outcome(self) -> Outcome:
        if self.is_sure_of(self.classes[:1]):
            return Outcome.IDENTIFIED
        return Outcome.UNKNOWN if self.none >= UNKNOWN else Outcome.UNCERTAIN

    @property
    def plausible(self) -> list[int]:
        return [int(index) for index in self.classes[self.probabilities >= PLAUSIBLE]]

    def probability_of(self, classes: Collection[int]) -> float:
        return float(self.probabilities[[index in classes for index in self.classes.tolist()]].sum())

    def is_sure_of(self, classes: Collection[int], *, cautious: bool = False) -> bool:
        """Whether the wood is surely of one of these classes."""
        return self.probability_of(classes) >= self._calibration.threshold_for(self.evidence, cautious=cautious)

    def claim(self, declared: Collection[int], *, thin: bool) -> Claim:
        """Judge a declaration that is wholly in the bank. It is `thin` if a declared class has but one specimen.

        Being unlike the declared wood accuses nobody, as a new tree may be. The wood must surely be something else.
        """
        if self.is_sure_of(declared):
            return Claim.CONSISTENT
        others = [index for index in self.classes.tolist() if index not in declared]
        refuted = self.is_sure_of(others, cautious=thin) and self.probability_of(declared) < PLAUSIBLE
        return Claim.INCONSISTENT if refuted and self._calibration.accuses else Claim.INCONCLUSIVE
