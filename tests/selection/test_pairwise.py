"""Against DESlib, whose answers oracle/make_deslib.py recorded, and against Algorithm 3 written out pair by pair."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from edge_app.recognition.selection.competence import RegionFinder
from edge_app.recognition.selection.dynamic import METHODS, PAIR_METHODS
from edge_app.recognition.selection.fusion import MatcherOutputs, ValidationPairs

DESLIB = dict(np.load(Path(__file__).with_name("oracle") / "deslib.npz"))
VALIDATION = ValidationPairs(
    DESLIB["validation_log_odds"], (DESLIB["validation_points"],), DESLIB["validation_genuine"]
)
COMPARISON = MatcherOutputs(DESLIB["log_odds"], (DESLIB["points"],), np.zeros_like(DESLIB["log_odds"]))
REGION = RegionFinder(VALIDATION).around(COMPARISON.log_odds, COMPARISON.differences, int(DESLIB["neighbours"]))


@pytest.mark.parametrize("name", ["ola", "lca", "a-priori", "a-posteriori", "mcb-ola", "knora-e", "knora-u"])
def test_competence_agrees_with_deslib(name):
    np.testing.assert_allclose(METHODS[name].competence(REGION), DESLIB[f"{name}_competence"], atol=1e-4)


@pytest.mark.parametrize("name", ["ola", "lca", "a-priori", "a-posteriori", "knora-e", "knora-u"])
def test_answers_agree_with_deslib(name):
    selection = METHODS[name].select(REGION)
    # DESlib gives a tied vote to the first class, where the voters' probabilities decide here.
    decided = ~np.isclose((selection.weights * (REGION.log_odds > 0)).sum(axis=0), 0.5)
    assert decided.mean() > 0.9
    np.testing.assert_array_equal((selection.log_odds > 0)[decided], DESLIB[f"{name}_genuine"][decided])


# Erratic matchers, so that one of them sometimes stands out.
NOISY = replace(VALIDATION, log_odds=VALIDATION.log_odds + np.random.default_rng(0).normal(0, 2, (10, 150)))


def algorithm_3(measure, point, log_odds, neighbours):
    """The chosen matcher, or None for the vote."""
    distances = np.linalg.norm(NOISY.differences[0] - point, axis=1)
    nearest = np.argsort(distances)[:neighbours]
    kept = [j for j in nearest if ((NOISY.log_odds[:, j] > 0) == (log_odds > 0)).sum() > 7] or nearest
    competence = []
    for answer, record in zip(log_odds > 0, NOISY.log_odds, strict=True):
        counted = [j for j in kept if measure in ("ola", "a-priori") or NOISY.genuine[j] == answer]
        truthward = np.where(NOISY.genuine, record, -record)[counted]
        if not counted:
            competence.append(0)
        elif measure in ("ola", "lca"):
            competence.append((truthward > 0).mean())
        else:
            competence.append(np.average(1 / (1 + np.exp(-truthward)), weights=1 / distances[counted]))
    second, best = np.sort(competence)[-2:]
    return np.argmax(competence) if best - second > 0.1 + 1e-6 else None


@pytest.mark.parametrize("measure", ["ola", "lca", "a-priori", "a-posteriori"])
def test_mcb_picks_an_outstanding_matcher_and_otherwise_votes(measure):
    selection = replace(METHODS[f"mcb-{measure}"], neighbours=5).fit(NOISY)(COMPARISON)
    chosen = [algorithm_3(measure, *pair, 5) for pair in zip(DESLIB["points"], COMPARISON.log_odds.T, strict=True)]
    assert None in chosen and len(set(chosen)) > 1
    for pair, matcher in enumerate(chosen):
        log_odds = COMPARISON.log_odds[:, pair]
        if matcher is None:
            np.testing.assert_allclose(selection.weights[:, pair], 0.1)
            assert np.sign(log_odds).sum() * selection.log_odds[pair] >= 0
        else:
            assert selection.weights[matcher, pair] == 1 and selection.log_odds[pair] == log_odds[matcher]


def test_a_tie_goes_to_the_matcher_with_the_better_record_wherever_it_stands():
    genuine = np.array([True, True, False])
    validation = ValidationPairs(np.array([[1.0, 1, 1], [1, 1, -1]]), (np.array([[0.0], [1], [9]]),), genuine)
    outputs = MatcherOutputs(np.array([[2.0], [3.0]]), (np.array([[0.0]]),), np.zeros((2, 1)))
    assert replace(METHODS["ola"], neighbours=2).fit(validation)(outputs).log_odds == [3]


def test_a_descriptors_units_do_not_change_the_region():
    def neighbours(factor):
        validation, points = (
            (values[:, :2] * factor, values[:, 2:]) for values in (DESLIB["validation_points"], DESLIB["points"])
        )
        return RegionFinder(replace(VALIDATION, differences=validation)).around(COMPARISON.log_odds, points, 5)

    np.testing.assert_array_equal(neighbours(1).support, neighbours(1024).support)


@pytest.mark.parametrize("name", PAIR_METHODS)
def test_a_pair_that_is_itself_among_few_validation_pairs_gets_a_verdict(name):
    few = ValidationPairs(VALIDATION.log_odds[:, :3], (VALIDATION.differences[0][:3],), VALIDATION.genuine[:3])
    selection = PAIR_METHODS[name](few)(MatcherOutputs(few.log_odds, few.differences, np.zeros_like(few.log_odds)))
    assert np.isfinite(selection.log_odds).all()
    np.testing.assert_allclose(selection.weights.sum(axis=0), np.ones(3), rtol=1e-6)
