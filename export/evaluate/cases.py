"""The cases of an evaluation: each trial of a study as a `Prediction`, judged by the station's own rules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge_app.recognition.calibration import Calibration
from edge_app.recognition.finding import Claim, Outcome
from edge_app.recognition.posterior import Posterior
from edge_app.taxonomy import Taxonomy
from export.evaluate.rates import Rate, rate
from export.training.folds import Fold
from export.training.measure import claims
from export.training.study import Study
from export.training.trials import Trial, is_right, known, strangers


@dataclass(frozen=True)
class Prediction:
    trial: Trial
    specimen: int
    posterior: Posterior
    honest: Claim
    lying: Claim
    """The claim if it is declared as what it is, and as the other class that it most resembles."""

    @property
    def probability(self) -> float:
        return float(self.posterior.probabilities[0])


Metric = Callable[[Prediction], bool]


def right(prediction: Prediction) -> bool:
    return is_right(prediction.trial)


def named(prediction: Prediction) -> bool:
    return prediction.posterior.outcome is Outcome.IDENTIFIED


OF_KNOWN: dict[str, Metric] = {
    "Top-1": right,
    "Named wrongly": lambda each: named(each) and not right(each),
    "Honest papers cleared": lambda each: each.honest is Claim.CONSISTENT,
    "Honest papers accused": lambda each: each.honest is Claim.INCONSISTENT,
    "False papers caught": lambda each: each.lying is Claim.INCONSISTENT,
    "False papers cleared": lambda each: each.lying is Claim.CONSISTENT,
}
OF_STRANGERS: dict[str, Metric] = {
    "Strangers called unknown": lambda each: each.posterior.outcome is Outcome.UNKNOWN,
    "Strangers given a name": named,
    "Strangers cleared": lambda each: each.lying is Claim.CONSISTENT,
}


def rate_of(metric: Metric, predictions: Sequence[Prediction]) -> Rate:
    return rate([metric(each) for each in predictions], [each.specimen for each in predictions])


def as_taken(predictions: Iterable[Prediction]) -> list[Prediction]:
    return [each for each in predictions if not each.trial.view]


def by_kind(predictions: Sequence[Prediction]) -> dict[str, list[Prediction]]:
    """Split predictions into those of the images as taken and, if the pool makes any, of their augmented copies."""
    augmented = [each for each in predictions if each.trial.view]
    return {"as taken": as_taken(predictions)} | ({"altered": augmented} if augmented else {})


class Evaluation:
    """The predictions for known species and for strangers, of a study that is split by specimen."""

    def __init__(self, study: Study) -> None:
        self.study, self.collection, self.validation = study, study.collection, study.validation
        self.labels = study.collection.labels
        taxonomy = Taxonomy.shipped().merged(study.dataset.tables)
        self.taxa = [taxonomy.describe(label) for label in self.labels]
        self.known = self.judge(known(self.validation.trials))
        self.strangers = self.judge(strangers(self.validation.trials))

    def judge(self, trials: Iterable[Trial], calibration: Calibration | None = None) -> list[Prediction]:
        """Turn trials into predictions, under the bank's own calibration unless another is given."""
        calibration = calibration or self.study.calibration
        return [
            Prediction(
                trial,
                int(self.collection.specimens[trial.image]),
                Posterior(calibration, trial.evidence),
                *claims(trial, calibration, self.study.specimens),
            )
            for trial in trials
        ]

    def fold_of(self, image: int) -> Fold:
        """Return the fold that holds this image out."""
        return self.validation.folds[int(self.validation.split.folds[image])]

    def nearest_reference(self, image: int, species: int) -> int:
        """Return the reference image of `species` that is nearest to a held-out image."""
        fold = self.fold_of(image)
        references = np.flatnonzero((self.collection.classes == species) & ~fold.left_out)
        return int(references[fold.gallery.distances(fold.probes[image].vector[0], species).argmin()])
