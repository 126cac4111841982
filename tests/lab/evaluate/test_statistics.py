import numpy as np
import pytest
from scipy import stats

from export.evaluate.conditions import MOST_IMAGES, sample_of
from export.evaluate.probabilities import reliability, risk_curve
from export.evaluate.rates import rate


@pytest.mark.parametrize("count", [0, 3, 40])
def test_one_picture_a_specimen_gives_wilsons_interval(count):
    measured = rate([index < count for index in range(40)], range(40))
    wilson = stats.binomtest(count, 40).proportion_ci(method="wilson")
    assert (measured.low, measured.high) == pytest.approx((100 * wilson.low, 100 * wilson.high), abs=1e-4)


@pytest.mark.parametrize("count", [0, 3])
def test_repeating_a_specimens_pictures_adds_no_certainty(count):
    flags = [index < count for index in range(20)]
    once, repeated = rate(flags, range(20)), rate(flags * 10, [*range(20)] * 10)
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))
    assert (repeated.count, repeated.cases, repeated.specimens) == (10 * count, 200, 20)


@pytest.mark.parametrize("risk", [0.02, 0.3])
def test_intervals_hold_the_truth_when_some_specimens_are_hard(risk):
    random = np.random.default_rng(0)
    specimens = np.repeat(np.arange(40), random.integers(1, 16, 40))
    held = 0
    for _ in range(400):
        own_risks = random.beta(risk / 2, (1 - risk) / 2, 40)
        measured = rate((random.random(len(specimens)) < own_risks[specimens]).tolist(), specimens)
        held += measured.low <= 100 * risk <= measured.high
    assert held >= 0.93 * 400


def test_no_cases_give_no_share():
    assert rate([], []).cells() == (None, None, None, 0, 0, 0)


def test_reliability_weighs_the_cases_of_each_band():
    bands = reliability(np.array([0.01, 0.99, 1.0]), np.array([False, True, False]), np.array([0.2, 0.6, 0.2]))
    assert bands == pytest.approx(np.array([[1, 0, 0.2, 1], [99.25, 75, 0.8, 2]]))


def test_risk_takes_the_surest_first_and_ties_together():
    coverage, risk = risk_curve(np.array([0.0, 0.9, 0.0, 0.5]), np.array([False, False, True, True]), np.ones(4))
    assert (coverage.tolist(), risk.tolist()) == ([25, 50, 100], [0, 50, 50])


def test_the_sample_for_conditions_is_capped_seeded_and_spares_no_species():
    classes = np.repeat([0, 1, 2], [1000, 500, 4])
    candidates = np.arange(1, len(classes) - 1)
    sample = sample_of(classes, candidates, 0)
    assert len(set(sample) & set(candidates)) == MOST_IMAGES
    assert np.bincount(classes[sample])[2] == 3 and np.ptp(np.bincount(classes[sample])[:2]) <= 1
    assert sample == sample_of(classes, candidates, 0) != sample_of(classes, candidates, 1)
