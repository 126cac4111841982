"""Fitting a bank's probabilities and decision thresholds to the cross-validation trials."""

from collections.abc import Sequence
from dataclasses import replace as changed
from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from scipy import optimize, special

from edge_app.arrays import Floats
from edge_app.recognition.calibration import Calibration
from export.training.trials import CrossValidation, Trial, is_right

STRANGER_SHARE = 0.2
"""The probabilities assume that this share of the wood shown to a bank is of a species that it lacks."""
MOST_STRANGERS_NAMED = 0.04
MOST_NAMED_WRONGLY = 0.005
"""The target error rate on known species. Each such error could accuse an honest trader or clear a false paper."""
LOWEST_THRESHOLD = 0.9
FEW_SPECIES = 12

_MOST_WRONG_OF_NAMED = 0.015
_OOD_MARGIN = 0.03
_CAPTURE_GAINS = (0.0, 0.2, 0.4, 0.6)


def calibrate(validation: CrossValidation) -> Calibration:
    trials = validation.trials
    known = [trial for trial in trials if not trial.stranger]
    species = len(validation.collection.labels)
    cases = len({trial.image for trial in known})
    in_bank_weights, offset = _fit_in_bank(trials, cases, margins=species > 3)
    calibration = Calibration(
        sharpness=_fit_sharpness(known, cases),
        in_bank_weights=tuple(in_bank_weights.tolist()),
        offset=offset,
        capture_gain=0.0,
        ood_threshold=_ood_threshold(trials),
        least_score=_least_score(known, species),
        threshold=LOWEST_THRESHOLD,
        threshold_enrolled=LOWEST_THRESHOLD,
        accuses=validation.split.by_specimen,
    )
    threshold = _fit_threshold(calibration, [trial for trial in trials if not trial.full_bank])
    enrolled = [trial for trial in trials if trial.full_bank]
    threshold_enrolled = _fit_threshold(calibration, enrolled, fitted_threshold=threshold)
    gain = _fit_capture_gain(calibration, validation)
    return replace(
        calibration, threshold=threshold, threshold_enrolled=max(threshold, threshold_enrolled), capture_gain=gain
    )


def _fit_sharpness(known: Sequence[Trial], cases: int) -> float:
    """Fit the softmax's inverse temperature. One imagined error keeps it finite on a small set without errors."""
    listed = [trial for trial in known if trial.truth in trial.evidence.classes]
    gaps = np.full((len(listed), max((len(trial.evidence.scores) for trial in listed), default=1)), -1e3)
    for row, trial in zip(gaps, listed, strict=True):
        scores = trial.evidence.scores
        row[: len(scores)] = scores - scores[trial.evidence.classes == trial.truth]

    def loss(sharpness: float) -> float:
        return float(special.logsumexp(sharpness * gaps, axis=1).sum() / max(1, len(gaps)) + sharpness / cases)

    return float(optimize.minimize_scalar(loss, bounds=(0.05, 5), method="bounded").x)


def _fit_in_bank(trials: Sequence[Trial], cases: int, *, margins: bool) -> tuple[Floats, float]:
    """Fit the weights and offset of the logistic regression for "this wood's species is in the bank".

    No weight may be negative, and the ridge penalty counts for less the more images there are. `margins` is off for
    three species or fewer, where a fold's margins say nothing of the whole bank's.
    """
    in_bank_features = np.array([trial.evidence.in_bank_features() for trial in trials])
    inside = np.array([not trial.stranger for trial in trials])
    weights = cases * np.where(inside, (1 - STRANGER_SHARE) / inside.sum(), STRANGER_SHARE / (~inside).sum())
    centre, spread = in_bank_features.mean(axis=0), np.maximum(in_bank_features.std(axis=0), 0.05)
    design = np.column_stack([(in_bank_features - centre) / spread, np.ones(len(in_bank_features))])
    ridge = np.array([0.02, 0.2, 0.2, 0.5, 2, 0.5, 0])  # The score itself is the feature that generalises best.

    def loss(line: Floats) -> tuple[float, Floats]:
        log_odds = design @ line
        value = weights @ (np.logaddexp(0, log_odds) - inside * log_odds) + ridge @ line**2 / 2
        return value, design.T @ (weights * (special.expit(log_odds) - inside)) + ridge * line

    positive, margin = (0, None), (0, None if margins else 0)
    bounds = [positive, margin, margin, positive, positive, positive, (None, None)]
    line = optimize.minimize(loss, np.zeros(design.shape[1]), jac=True, bounds=bounds).x
    return line[:-1] / spread, float(line[-1] - line[:-1] @ (centre / spread))


def _ood_threshold(trials: Sequence[Trial]) -> float:
    """Return an out-of-distribution score above that of nearly all held-out wood, unknown species included."""
    return float(np.quantile([trial.evidence.ood_score for trial in trials], 0.995)) + _OOD_MARGIN


def _least_score(known: Sequence[Trial], species: int) -> float:
    """Return the least score that can be sure. A small bank has met few look-alikes, so it asks for a typical one."""
    right = [trial.evidence.scores.max() for trial in known if is_right(trial)]
    return float(np.quantile(right, np.interp(species, (6, FEW_SPECIES), (0.6, 0)))) if right else 1e9


def _fit_threshold(calibration: Calibration, trials: Sequence[Trial], fitted_threshold: float | None = None) -> float:
    """Return the lowest threshold that meets the error targets for both strangers and known species.

    Given the `fitted_threshold` of fitted classes, it finds that of enrolled ones. An enrolled class may then add a
    quarter to the errors, or it could never be named.
    """
    threshold = LOWEST_THRESHOLD
    for stranger in (True, False):
        kind = [trial for trial in trials if trial.stranger == stranger]
        best = np.array([calibration.probabilities(trial.evidence).max() for trial in kind])
        wrong = np.array([not is_right(trial) for trial in kind], bool)
        allowed = _errors_allowed(kind, best, stranger=stranger)
        if fitted_threshold is not None:
            enrolled = np.array([trial.evidence.enrolled[trial.evidence.scores.argmax()] for trial in kind], bool)
            allowed = max(allowed - (best[wrong & ~enrolled] >= fitted_threshold).sum(), allowed / 4)
            wrong &= enrolled
        threshold = max([threshold, *(np.sort(best[wrong])[::-1][int(allowed) :][:1] + 1e-6).tolist()])
    return threshold


def _errors_allowed(trials: Sequence[Trial], best: Floats, *, stranger: bool) -> float:
    """Return how many of the trials may be named wrongly: the target rate, shifted by its standard error.

    For strangers it shifts down, as the next may be more like the bank's wood than any so far. For known wood it shifts
    up, to twice the target at most, so that one odd or mislabelled image does not set the threshold.
    """
    target = MOST_STRANGERS_NAMED if stranger else MOST_NAMED_WRONGLY
    standard_error = min(target, (target / max(1, len({trial.image for trial in trials}))) ** 0.5)
    if stranger:
        return float((target - standard_error) * len(trials))
    return float(min((target + standard_error) * len(trials), _MOST_WRONG_OF_NAMED * (best >= LOWEST_THRESHOLD).sum()))


def _fit_capture_gain(calibration: Calibration, validation: CrossValidation) -> float:
    """Fit how far a second capture sharpens the log-odds, on image pairs of one specimen. Zero if those are few."""
    specimens = validation.collection.specimens
    clean = [trial for trial in validation.trials if trial.view == 0 and not trial.full_bank]
    fused = []
    for one, other in pairwise(sorted(clean, key=lambda trial: (trial.stranger, specimens[trial.image]))):
        if specimens[one.image] == specimens[other.image] and one.stranger == other.stranger:
            scores = dict(zip(other.evidence.classes, other.evidence.scores, strict=True))
            second = [scores.get(index, other.evidence.scores.min()) for index in one.evidence.classes]
            fused.append((one, changed(one.evidence, scores=(one.evidence.scores + second) / 2, captures=2)))
    if len({specimens[trial.image] for trial, _ in fused}) < 30:
        return 0.0

    def loss(gain: float) -> float:
        total = 0.0
        for trial, evidence in fused:
            probabilities = replace(calibration, capture_gain=gain).probabilities(evidence)
            chance = 1 - probabilities.sum() if trial.stranger else probabilities[evidence.classes == trial.truth].sum()
            total -= np.log(chance + 1e-6) * (STRANGER_SHARE if trial.stranger else 1 - STRANGER_SHARE)
        return total

    return min(_CAPTURE_GAINS, key=loss)
