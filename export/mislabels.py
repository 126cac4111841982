"""Images that may be filed under the wrong species."""

from collections.abc import Sequence
from typing import NamedTuple

from edge_app.recognition.calibration import Calibration
from edge_app.recognition.verdict import Verdict
from export.trials import Trial, known

_LEAST_PROBABILITY, _LEAST_ODDS = 0.5, 10


class Mislabel(NamedTuple):
    image: int
    filed_as: int
    looks_like: int
    probability: float


def likely_mislabels(trials: Sequence[Trial], calibration: Calibration) -> list[Mislabel]:
    """Images that pass firmly for one other species, as taken and in every altered copy. The firmest come first."""
    by_image: dict[int, list[Trial]] = {}
    for trial in known(trials):
        by_image.setdefault(trial.image, []).append(trial)
    found = []
    for image, (taken, *copies) in by_image.items():
        if taken.best != taken.truth and all(copy.best == taken.best for copy in copies):
            verdict = Verdict(calibration, taken.evidence)
            other, own = (verdict.probability_of([index]) for index in (taken.best, taken.truth))
            if other >= max(_LEAST_PROBABILITY, _LEAST_ODDS * own):
                found.append(Mislabel(image, taken.truth, taken.best, other))
    return sorted(found, key=lambda each: -each.probability)
