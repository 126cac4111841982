"""A study's trials, each judged by the station's own rules."""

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
    def best(self) -> int:
        return self.trial.best

    @property
    def probability(self) -> float:
        return float(self.posterior.probabilities[0])


Question = Callable[[Prediction], bool]


def right(case: Prediction) -> bool:
    return is_right(case.trial)


def named(case: Prediction) -> bool:
    return case.posterior.outcome is Outcome.IDENTIFIED


OF_KNOWN: dict[str, Question] = {
    "Top-1": right,
    "Named wrongly": lambda case: named(case) and not right(case),
    "Honest papers cleared": lambda case: case.honest is Claim.CONSISTENT,
    "Honest papers accused": lambda case: case.honest is Claim.INCONSISTENT,
    "False papers caught": lambda case: case.lying is Claim.INCONSISTENT,
    "False papers cleared": lambda case: case.lying is Claim.CONSISTENT,
}
OF_STRANGERS: dict[str, Question] = {
    "Strangers called unknown": lambda case: case.posterior.outcome is Outcome.UNKNOWN,
    "Strangers given a name": named,
    "Strangers cleared": lambda case: case.lying is Claim.CONSISTENT,
}


def rate_of(question: Question, cases: Sequence[Prediction]) -> Rate:
    return rate([question(case) for case in cases], [case.specimen for case in cases])


def as_taken(cases: Iterable[Prediction]) -> list[Prediction]:
    return [case for case in cases if not case.trial.view]


def by_kind(cases: Sequence[Prediction]) -> dict[str, list[Prediction]]:
    """The images and their altered copies, if the pool makes any."""
    augmented = [case for case in cases if case.trial.view]
    return {"as taken": as_taken(cases)} | ({"altered": augmented} if augmented else {})


def grouped(cases: Iterable[Prediction], key: Callable[[Prediction], int]) -> dict[int, list[Prediction]]:
    groups: dict[int, list[Prediction]] = {}
    for case in cases:
        groups.setdefault(key(case), []).append(case)
    return groups


class Evaluation:
    """For a study that is split by specimen."""

    def __init__(self, study: Study, taxonomy: Taxonomy) -> None:
        self.study, self.collection, self.validation = study, study.collection, study.validation
        self.labels = study.collection.labels
        self.taxa = [taxonomy.describe(label) for label in self.labels]
        self.known = self.judge(known(self.validation.trials))
        self.strangers = self.judge(strangers(self.validation.trials))

    def judge(self, trials: Iterable[Trial], calibration: Calibration | None = None) -> list[Prediction]:
        """By the bank's own calibration, unless another is given."""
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
        """The one that leaves it out."""
        return self.validation.folds[int(self.validation.split.folds[image])]

    def nearest_reference(self, image: int, species: int) -> int:
        """The image of a species that is most like one that is left out."""
        fold = self.fold_of(image)
        references = np.flatnonzero((self.collection.classes == species) & ~fold.left_out)
        return int(references[fold.gallery.distances(fold.probes[image].vector[0], species).argmin()])
