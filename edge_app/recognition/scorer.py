"""From a projected frame to a score for each likely class: pairs, differences, matchers, selection."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge_app.arrays import Flags, Floats, Integers
from edge_app.bank.parts import open_graph
from edge_app.recognition.gallery import Gallery
from edge_app.recognition.scoring import Scoring
from edge_app.recognition.selection.fusion import MatcherOutputs, Selector

INPUT = "differences"


class Matchers:
    """The SVMs, one a descriptor, that say whether a difference is one within a species."""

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


@dataclass(frozen=True)
class Scores:
    classes: Integers
    fused: Floats
    """`[class]` log-odds, after selection."""
    weights: Floats
    """`[descriptor]`: the weight that selection gave each for the best pair."""
    log_odds: Floats
    """`[descriptor, pair]`, before selection."""
    owners: Integers
    """`[pair]`: the place of its class in `classes`."""


@dataclass(frozen=True)
class Scorer:
    gallery: Gallery
    matchers: Matchers
    selector: Selector
    scoring: Scoring

    def shortlist(self, vector: Floats, among: Flags) -> Integers:
        return self.scoring.classes_for(self.gallery, vector, among)

    def score(self, vector: Floats, classes: Integers) -> Scores:
        gallery, scoring = self.gallery, self.scoring
        distances = [gallery.distances(vector, index) for index in classes]
        met = [scoring.references_met(gallery, index, away) for index, away in zip(classes, distances, strict=True)]
        owners = np.repeat(np.arange(len(classes)), [len(references) for references in met])
        differences = gallery.lda.split(np.abs(np.concatenate(met) - vector))
        log_odds = self.matchers(differences)
        competence = gallery.competence(classes, distances, scoring.neighbours)
        selection = self.selector(MatcherOutputs(log_odds, differences, competence))
        fused = scoring.by_class(selection.log_odds, owners)
        return Scores(classes, fused, selection.weights[:, selection.log_odds.argmax()], log_odds, owners)
