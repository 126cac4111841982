"""The SVMs, one a descriptor, that say whether a difference is one within a species."""

from collections.abc import Iterable, Sequence

import numpy as np

from edge_app.arrays import Floats
from edge_app.bank.graphs import open_graph

INPUT = "differences"


class Matchers:
    def __init__(self, graphs: Iterable[bytes]) -> None:
        self._sessions = [open_graph(graph) for graph in graphs]

    def __call__(self, differences: Sequence[Floats]) -> Floats:
        """`[descriptor, pair]` log-odds of being genuine, from each descriptor's `[pair, dimension]` differences."""
        return np.stack(
            [
                session.run(None, {INPUT: np.ascontiguousarray(pairs, np.float32)})[0].ravel()
                for session, pairs in zip(self._sessions, differences, strict=True)
            ]
        )
