import numpy as np
import pytest

from edge_app.recognition.selection.fusion import FIXED_RULES, RULES, MatcherOutputs, across_references, probability

CHANCES = np.array([0.9, 0.4, 0.3, 0.8, 0.45])
LOG_ODDS = np.log(CHANCES / (1 - CHANCES))


def judge(rule, log_odds):
    return FIXED_RULES[rule](MatcherOutputs(log_odds, (), np.zeros_like(log_odds)))


@pytest.mark.parametrize(
    ("rule", "chance"),
    [
        ("product", 1 / (1 + ((1 - CHANCES).prod() / CHANCES.prod()) ** 0.2)),
        ("sum", 0.57),
        ("max", 0.9),
        ("min", 0.3),
        ("median", 0.45),
        ("vote", 2.57 / 6),
    ],
)
def test_each_rule_by_hand(rule, chance):
    assert probability(judge(rule, LOG_ODDS[:, None]).log_odds) == pytest.approx([chance])


@pytest.mark.parametrize("rule", FIXED_RULES)
def test_ties_and_extremes_give_finite_verdicts_and_whole_weights(rule):
    log_odds = np.array([[0, 2, 900, -900, 1], [0, 2, 900, -900, 1], [0, 2, 900, -900, 3], [0, 2, 900, -900, 1]])
    selection = judge(rule, log_odds.astype(np.float32))
    assert np.isfinite(selection.log_odds).all()
    np.testing.assert_allclose(selection.weights.sum(axis=0), np.ones(5), rtol=1e-6)


def test_the_median_of_an_even_number_lies_between_the_middle_two():
    assert judge("median", np.array([[1.0], [1.0], [3.0], [9.0]])).log_odds == pytest.approx([2])


def test_confidence_never_overturns_a_majority():
    assert judge("vote", np.array([[0.01], [0.01], [-99.0]])).log_odds[0] > 0


@pytest.mark.parametrize("rule", RULES)
def test_references_are_combined_class_by_class(rule):
    classes = np.array([3, 0, 1, 0, 3, 1, 0, 4])
    log_odds = np.random.default_rng(0).normal(size=8)
    scores = across_references(log_odds, classes, rule)
    assert scores[2] == -np.inf
    for index in (0, 1, 3, 4):
        assert scores[index] == pytest.approx(RULES[rule](log_odds[classes == index, None]).log_odds[0])
