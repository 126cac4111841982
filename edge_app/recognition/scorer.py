"""From a whitened frame to a score for each likely class: pairs, differences, matchers, selection."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge_app.arrays import Flags, Floats, Integers
from edge_app.bank.parts import open_graph
from edge_app.recognition.gallery import SHORTLIST, Gallery
from edge_app.recognition.selection.fusion import MatcherOutputs, Selector, across_references

# A class is met as its prototype and its two nearest references: the prototype is steadier, the others see variants.
_PAIR_SHARES = np.array([3, 2, 1]) / 6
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


@dataclass(frozen=True)
class Scores:
    classes: Integers
    fused: Floats
    """`[class]` log-odds, after selection."""
    weights: Floats
    """`[descriptor]`: whom selection believed about the best pair."""
    log_odds: Floats
    """`[descriptor, pair]`, before selection."""
    owners: Integers
    """`[pair]`: the place of its class in `classes`."""


@dataclass(frozen=True)
class Scorer:
    gallery: Gallery
    matchers: Matchers
    selector: Selector
    as_published: bool

    def shortlist(self, vector: Floats, among: Flags) -> Integers:
        return self.gallery.nearest_classes(vector, among, len(among) if self.as_published else SHORTLIST)

    def score(self, vector: Floats, classes: Integers) -> Scores:
        distances = [self.gallery.distances(vector, index) for index in classes]
        met = [
            references_met(self.gallery, index, away, as_published=self.as_published)
            for index, away in zip(classes, distances, strict=True)
        ]
        owners = np.repeat(np.arange(len(classes)), [len(references) for references in met])
        differences = self.gallery.lda.split(np.abs(np.concatenate(met) - vector))
        log_odds = self.matchers(differences)
        selection = self.selector(MatcherOutputs(log_odds, differences, self.gallery.competence(classes, distances)))
        fused = by_class(selection.log_odds, owners, as_published=self.as_published)
        return Scores(classes, fused, selection.weights[:, selection.log_odds.argmax()], log_odds, owners)


def references_met(gallery: Gallery, index: int, distances: Floats, *, as_published: bool) -> Floats:
    """`[pair, dimension]`: what a frame is paired with in one class, in training as in use."""
    references = gallery.references[index]
    if as_published:
        return references
    nearest = np.resize(np.argsort(distances, kind="stable"), len(_PAIR_SHARES) - 1)
    return np.vstack([gallery.prototypes[index], references[nearest]])


def by_class(log_odds: Floats, owners: Integers, *, as_published: bool) -> Floats:
    """`[class]` from `[pair]`."""
    if as_published:
        return across_references(log_odds, owners, "max")
    return np.asarray(log_odds.reshape(-1, len(_PAIR_SHARES)) @ _PAIR_SHARES)
