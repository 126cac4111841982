"""Calibration on made-up trials, whose true probabilities are known."""

from types import SimpleNamespace

import numpy as np
import pytest

from edge_app.recognition.calibration import Evidence
from edge_app.recognition.posterior import Posterior
from export.training.calibrate import calibrate
from export.training.trials import Trial, is_right


def trials(seed, count, separation, classes=8):
    """A wrong class scores around 0 and the true one around `separation`. One in five has no true class."""
    random = np.random.default_rng(seed)
    made = []
    for image in range(count):
        stranger = image % 5 == 0
        scores = random.normal(size=classes) + separation * (np.arange(classes) == 0) * (not stranger)
        evidence = Evidence(np.arange(classes), scores, np.full(classes, 5), np.zeros(classes, bool), 0.0)
        made.append(Trial(image, 0, classes if stranger else 0, stranger, False, None, evidence))
    return made


def calibrated(table, species=30):
    collection = SimpleNamespace(labels=range(species), specimens=np.arange(len(table)))
    return calibrate(SimpleNamespace(trials=table, collection=collection, split=SimpleNamespace(by_specimen=True)))


def named(calibration, table):
    return np.array([Posterior(calibration, trial.evidence).outcome == "identified" for trial in table])


def test_probabilities_come_true_on_fresh_cases():
    calibration, fresh = calibrated(trials(0, 2000, 3)), trials(1, 3000, 3)
    stated = np.array([calibration.probabilities(trial.evidence).max() for trial in fresh])
    right = np.array([is_right(trial) for trial in fresh])
    for low, high in ((0, 0.5), (0.5, 0.9), (0.9, 1)):
        band = (low <= stated) & (stated < high)
        assert right[band].mean() == pytest.approx(stated[band].mean(), abs=0.06)


@pytest.mark.parametrize(("separation", "least_named"), [(2, 0.03), (3, 0.3), (6, 0.95)])
def test_the_errors_stay_low_and_coverage_pays_for_it(separation, least_named):
    fresh = trials(1, 3000, separation)
    threshold = named(calibrated(trials(0, 2000, separation)), fresh)
    stranger, right = np.array([trial.stranger for trial in fresh]), np.array([is_right(trial) for trial in fresh])
    assert threshold[stranger].mean() < 0.05
    assert (threshold & ~right)[~stranger].mean() < 0.012
    assert threshold[~stranger].mean() > least_named


def test_a_bank_of_few_species_asks_for_a_typical_score():
    table = trials(0, 500, 8)
    known = [trial for trial in table if not trial.stranger]
    assert named(calibrated(table, species=30), known).mean() > 0.98
    assert named(calibrated(table, species=4), known).mean() == pytest.approx(0.4, abs=0.02)
