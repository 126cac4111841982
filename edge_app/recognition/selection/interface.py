"""The one interface that per-frame selection, the paper's per-pair methods and the fixed rules share."""

from collections.abc import Callable
from dataclasses import dataclass

from edge_app.arrays import Flags, Floats


@dataclass(frozen=True)
class Comparison:
    """One frame against some references. A pair is the frame and one reference."""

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
    """`[descriptor, pair]`, each column summing to one: whom the selector believed."""
    log_odds: Floats
    """`[pair]`: the verdict."""


Selector = Callable[[Comparison], Selection]
