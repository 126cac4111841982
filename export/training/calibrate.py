"""Fitting a bank's probabilities and thresholds to the fold runner's table."""

from collections.abc import Sequence
from dataclasses import replace as changed
from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from scipy import optimize, special

from edge_app.arrays import Floats
from edge_app.recognition.calibration import Calibration, Evidence
from export.training.trials import CrossValidation, Trial, is_right

STRANGER_SHARE = 0.2
"""The probabilities assume that this share of the wood shown to a bank is of a species that it lacks."""
MOST_STRANGERS_NAMED = 0.04
MOST_NAMED_WRONGLY = 0.005
"""Of the wood that the bank knows. Each such error could accuse an honest trader or clear a false paper."""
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
    """The softmax's slope. One imagined error keeps a small set without any from making it boundless."""
    listed = [trial for trial in known if trial.truth in trial.evidence.classes]
    gaps = np.full((len(listed), max((len(trial.evidence.scores) for trial in listed), default=1)), -1e3)
    for row, trial in zip(gaps, listed, strict=True):
        scores = trial.evidence.scores
        row[: len(scores)] = scores - scores[trial.evidence.classes == trial.truth]

    def loss(sharpness: float) -> float:
        return float(special.logsumexp(sharpness * gaps, axis=1).sum() / max(1, len(gaps)) + sharpness / cases)

    return float(optimize.minimize_scalar(loss, bounds=(0.05, 5), method="bounded").x)


def _fit_in_bank(trials: Sequence[Trial], cases: int, *, margins: bool) -> tuple[Floats, float]:
    """A logistic regression in which no sign may count the wrong way, firmer the more images stand behind it.

    With three species or fewer, a fold's margins say nothing of the whole bank's.
    """
    in_bank_features = np.array([trial.evidence.in_bank_features() for trial in trials])
    inside = np.array([not trial.stranger for trial in trials])
    weights = cases * np.where(inside, (1 - STRANGER_SHARE) / inside.sum(), STRANGER_SHARE / (~inside).sum())
    centre, spread = in_bank_features.mean(axis=0), np.maximum(in_bank_features.std(axis=0), 0.05)
    design = np.column_stack([(in_bank_features - centre) / spread, np.ones(len(in_bank_features))])
    ridge = np.array([0.02, 0.2, 0.2, 0.5, 2, 0.5, 0])  # The score itself is the sign that carries over best.

    def loss(line: Floats) -> tuple[float, Floats]:
        log_odds = design @ line
        value = weights @ (np.logaddexp(0, log_odds) - inside * log_odds) + ridge @ line**2 / 2
        return value, design.T @ (weights * (special.expit(log_odds) - inside)) + ridge * line

    positive, margin = (0, None), (0, None if margins else 0)
    bounds = [positive, margin, margin, positive, positive, positive, (None, None)]
    line = optimize.minimize(loss, np.zeros(design.shape[1]), jac=True, bounds=bounds).x
    return line[:-1] / spread, float(line[-1] - line[:-1] @ (centre / spread))


def _ood_threshold(trials: Sequence[Trial]) -> float:
    """Past nearly all wood taken with this set-up, that of unknown species too."""
    return float(np.quantile([trial.evidence.ood_score for trial in trials], 0.995)) + _OOD_MARGIN


def _least_score(known: Sequence[Trial], species: int) -> float:
    """A bank of few species has met no stranger that looks like its own, so it asks for a typical score."""
    right = [trial.evidence.scores.max() for trial in known if is_right(trial)]
    return float(np.quantile(right, np.interp(species, (6, FEW_SPECIES), (0.6, 0)))) if right else 1e9


def _fit_threshold(calibration: Calibration, trials: Sequence[Trial], fitted_threshold: float | None = None) -> float:
    """The lowest bar that keeps both kinds of error within their aims.

    Given the `fitted_threshold` of fitted classes, it finds that of enrolled ones. An enrolled class may then add a
    quarter to the errors, or it could never be named.
    """
    threshold = LOWEST_THRESHOLD
    for stranger in (True, False):
        kind = [trial for trial in trials if trial.stranger == stranger]
        best = np.array([_best(calibration, trial.evidence) for trial in kind])
        wrong = np.array([not is_right(trial) for trial in kind], bool)
        allowed = _errors_allowed(kind, best, stranger=stranger)
        if fitted_threshold is not None:
            enrolled = np.array([_enrolled(trial.evidence) for trial in kind], bool)
            allowed = max(allowed - (best[wrong & ~enrolled] >= fitted_threshold).sum(), allowed / 4)
            wrong &= enrolled
        threshold = max([threshold, *(np.sort(best[wrong])[::-1][int(allowed) :][:1] + 1e-6).tolist()])
    return threshold


def _errors_allowed(trials: Sequence[Trial], best: Floats, *, stranger: bool) -> float:
    """The aim, moved by its standard error among so few images.

    For strangers it moves down, as the next may be more like the bank's wood than any so far. For known wood it moves
    up, to twice the aim at most, so that one odd or mislabelled image does not set the bar.
    """
    aim = MOST_STRANGERS_NAMED if stranger else MOST_NAMED_WRONGLY
    chance = min(aim, (aim / max(1, len({trial.image for trial in trials}))) ** 0.5)
    if stranger:
        return float((aim - chance) * len(trials))
    return float(min((aim + chance) * len(trials), _MOST_WRONG_OF_NAMED * (best >= LOWEST_THRESHOLD).sum()))


def _best(calibration: Calibration, evidence: Evidence) -> float:
    return float(calibration.probabilities(evidence).max())


def _enrolled(evidence: Evidence) -> bool:
    return bool(evidence.enrolled[evidence.scores.argmax()])


def _fit_capture_gain(calibration: Calibration, validation: CrossValidation) -> float:
    """From pairs of different images of one specimen. With few of those, a second capture only steadies the scores."""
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
