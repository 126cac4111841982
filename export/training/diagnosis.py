"""Why a bank is often unsure: likely mislabels, look-alike species and too little data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edge_app.bank.manifest import Accuracy
from edge_app.recognition.calibration import Calibration
from edge_app.recognition.posterior import Posterior
from export.training.calibrate import FEW_SPECIES, LOWEST_THRESHOLD
from export.training.study import Study
from export.training.trials import Trial, grouped, known, strangers

_LEAST_PROBABILITY, _LEAST_ODDS = 0.5, 10
_LITTLE_CLEARED = 0.6
_LOW_TOP1 = 0.85
_FEW_CASES = 100
_MOST_NAMED = 3


class Mislabel(NamedTuple):
    image: int
    filed_as: int
    looks_like: int
    probability: float


def likely_mislabels(trials: Sequence[Trial], calibration: Calibration) -> list[Mislabel]:
    """Find images firmly classed as one other species, as taken and in every augmented copy. Firmest first."""
    found = []
    for image, (taken, *copies) in grouped(known(trials), lambda trial: trial.image).items():
        if taken.best != taken.truth and all(copy.best == taken.best for copy in copies):
            posterior = Posterior(calibration, taken.evidence)
            other, own = (posterior.probability_of([index]) for index in (taken.best, taken.truth))
            if other >= max(_LEAST_PROBABILITY, _LEAST_ODDS * own):
                found.append(Mislabel(image, taken.truth, taken.best, other))
    return sorted(found, key=lambda each: -each.probability)


def caution_lines(study: Study, accuracy: Accuracy | None) -> list[str]:
    """Return warnings, with reasons and remedies, for a bank that is unmeasured or clears too little honest wood."""
    if accuracy is None:
        return ["This bank never finds wood inconsistent with its papers. Add a second tree of each species."]
    if accuracy.honest_cleared >= _LITTLE_CLEARED:
        return []
    reasons = [f"  {reason}" for reason in _reasons(study, accuracy)]
    return ["This bank will often be unsure of honest wood. `endgrain-lab evaluate` shows where.", *reasons]


def _reasons(study: Study, accuracy: Accuracy) -> Iterator[str]:
    collection, calibration, trials = study.collection, study.calibration, study.validation.trials
    labels = collection.labels
    for each in likely_mislabels(trials, calibration)[:_MOST_NAMED]:
        yield (
            f"{collection.references[each.image].path} passes for {labels[each.looks_like]}, not "
            f"{labels[each.filed_as]}: check its label, as a wrong one makes the whole bank less sure."
        )
    if calibration.threshold > LOWEST_THRESHOLD:
        passing = Counter(
            " and ".join(sorted((labels[trial.truth], labels[trial.best])))
            for trial in strangers(trials)
            if calibration.probabilities(trial.evidence).max() >= LOWEST_THRESHOLD
        )
        for pair, _ in passing.most_common(1):
            yield (
                f"{pair} look alike, which raises the threshold for all. "
                "Add trees of both or, if no anatomist can part them, make them one class."
            )
    if len(labels) < FEW_SPECIES:
        yield (
            f"With {len(labels)} species it has met few look-alikes, so it names only its most typical wood. "
            f"Add similar woods: this caution ends at {FEW_SPECIES} species."
        )
    if accuracy.cases < _FEW_CASES:
        yield f"Its thresholds and figures rest on only {accuracy.cases} images. Add more trees of each species."
    elif accuracy.top1 < _LOW_TOP1:
        better = "" if study.pool.name == "field" else ", or use the field pool"
        yield f"It often cannot tell these woods apart. Add more trees of each species{better}."
