"""Selection once a frame: believe the descriptors that best recognise the references most like it.

Picking one classifier for each pair, as the paper does, loses to plain averaging when all of them are good. Averaging
the competent keeps that gain and still drops a descriptor that fails on this kind of wood.
"""

import numpy as np

from edge_app.recognition.selection.interface import Comparison, Selection

_KEENNESS = 10.0  # A lead of 0.1 in competence, which runs from about 0 to 0.7, multiplies a weight by e.
_LEAST_TRUST = 0.1  # Of the most competent descriptor's weight.


def select_for_frame(comparison: Comparison) -> Selection:
    competence = comparison.competence.sum(axis=1) / max(1, comparison.competence.shape[1])
    trust = np.exp(_KEENNESS * (competence - competence.max()))
    trust[trust < _LEAST_TRUST] = 0
    weights = trust / trust.sum()
    return Selection(np.broadcast_to(weights[:, None], comparison.log_odds.shape), weights @ comparison.log_odds)
