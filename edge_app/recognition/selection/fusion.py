"""What every selector takes and gives, and the fixed rules of Kittler, Hatef, Duin and Matas (1998).

A rule takes log-odds `[member, case]` that a pair is genuine, and gives one fused log-odds a case.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge_app.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class MatcherOutputs:
    """What a selector is given for one frame. A pair is the frame and one reference."""

    log_odds: Floats
    """`[descriptor, pair]`: each matcher's log-odds that the pair is genuine."""
    differences: tuple[Floats, ...]
    """For each descriptor, `[pair, dimension]`: |frame − reference|."""
    competence: Floats
    """`[descriptor, neighbour]`: how well each recognises the frame's nearest references, their specimens left out."""


@dataclass(frozen=True)
class ValidationPairs:
    """Pairs that no matcher was trained on, with the truth about them: what per-pair competence is judged on."""

    log_odds: Floats
    differences: tuple[Floats, ...]
    genuine: Flags


@dataclass(frozen=True)
class Selection:
    weights: Floats
    """`[descriptor, pair]`, each column summing to one: the weight given to each matcher."""
    log_odds: Floats
    """`[pair]`: the fused log-odds."""


Selector = Callable[[MatcherOutputs], Selection]


def probability(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -500, 500, dtype=np.float64))))


def product(log_odds: Floats) -> Selection:
    """The geometric mean of the odds, which ranks as their product does and does not grow with their number."""
    return _blend(log_odds, np.ones_like(log_odds))


def total(log_odds: Floats) -> Selection:
    """The mean of the probabilities."""
    odds = probability(log_odds).sum(axis=0) / probability(-log_odds).sum(axis=0)
    return Selection(np.full_like(log_odds, 1 / len(log_odds)), np.log(odds))


def maximum(log_odds: Floats) -> Selection:
    return _blend(log_odds, log_odds == log_odds.max(axis=0))


def minimum(log_odds: Floats) -> Selection:
    return _blend(log_odds, log_odds == log_odds.min(axis=0))


def median(log_odds: Floats) -> Selection:
    ordered = np.sort(log_odds, axis=0)
    low, high = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    weights = sum((log_odds == middle) / (log_odds == middle).sum(axis=0) for middle in (low, high))
    return _blend(log_odds, np.asarray(weights))


def vote(log_odds: Floats, votes: Floats | None = None) -> Selection:
    """The log of the votes for over the votes against, where each member has one vote or a whole number `votes`.

    The voters share one more vote by their mean probability. It never overturns a majority, but ranks equal counts.
    """
    votes = np.ones_like(log_odds) if votes is None else votes
    weights = votes / votes.sum(axis=0)
    in_favour = (votes * (log_odds > 0) + weights * probability(log_odds)).sum(axis=0)
    against = (votes * (log_odds <= 0) + weights * probability(-log_odds)).sum(axis=0)
    return Selection(weights, np.log(in_favour / against))


def _blend(log_odds: Floats, trust: Floats) -> Selection:
    weights = trust / trust.sum(axis=0)
    return Selection(weights, (weights * log_odds).sum(axis=0))


Rule = Callable[[Floats], Selection]
RULES: dict[str, Rule] = {
    "product": product,
    "sum": total,
    "max": maximum,
    "min": minimum,
    "median": median,
    "vote": vote,
}


def _across_matchers(rule: Rule) -> Selector:
    return lambda outputs: rule(outputs.log_odds)


FIXED_RULES: dict[str, Selector] = {name: _across_matchers(rule) for name, rule in RULES.items()}


def across_references(log_odds: Floats, classes: Integers, rule: str = "max") -> Floats:
    """`[class]` from `[pair]` log-odds and each pair's class index. A class without a pair scores minus infinity."""
    scores = np.full(classes.max() + 1, -np.inf)
    counts = np.bincount(classes)
    by_class = np.argsort(classes, kind="stable")
    starts = counts.cumsum() - counts
    for count in np.unique(counts[counts > 0]):  # classes with as many references are scored together
        alike = counts == count
        scores[alike] = RULES[rule](log_odds[by_class[starts[alike] + np.arange(count)[:, None]]]).log_odds
    return scores
