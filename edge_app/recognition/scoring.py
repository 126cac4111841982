"""How a frame is scored against a class: which references it is paired with, and how the pairs' scores are joined.

Training, evaluation and the station all ask the bank's `Scoring`, so a matcher meets in use the pairs it learnt from.
"""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from edge_app.arrays import Flags, Floats, Integers
from edge_app.bank.manifest import Model
from edge_app.recognition.gallery import Gallery
from edge_app.recognition.selection.fusion import across_references


@dataclass(frozen=True)
class Scoring:
    """Scores a shortlist of classes in LDA space, each by its prototype and its references nearest to the frame."""

    shortlist: int = 8
    pair_shares: tuple[int, ...] = (3, 2, 1)
    """The weights of the prototype, which is steadier, and then of the nearest references, which show variants."""
    neighbours: int = 10
    """How many references near the frame each descriptor's competence is measured on."""
    uses_lda: ClassVar[bool] = True

    def classes_for(self, gallery: Gallery, vector: Floats, among: Flags) -> Integers:
        """Return the classes, of those flagged, that reach the matchers. The nearest comes first."""
        return gallery.nearest_classes(vector, among)[: self.shortlist]

    def references_met(self, gallery: Gallery, index: int, distances: Floats) -> Floats:
        """Return `[pair, dimension]`: what a frame at these distances from a class's references is paired with."""
        nearest = np.resize(np.argsort(distances, kind="stable"), len(self.pair_shares) - 1)
        return np.vstack([gallery.prototypes[index], gallery.references[index][nearest]])

    def by_class(self, log_odds: Floats, owners: Integers) -> Floats:
        """Join `[pair]` log-odds into `[class]`. `owners` holds each pair's class."""
        shares = np.array(self.pair_shares) / sum(self.pair_shares)
        return np.asarray(log_odds.reshape(-1, len(shares)) @ shares)

    def settings(self) -> dict[str, Any]:
        """The fields of a manifest's `Model` from which `scoring_of` makes this again."""
        return asdict(self) | {"as_published": isinstance(self, PublishedScoring)}


class PublishedScoring(Scoring):
    """The 2015 paper's way: vectors are only scaled, and every class scores the best of all its references."""

    uses_lda = False

    def classes_for(self, gallery: Gallery, vector: Floats, among: Flags) -> Integers:
        return gallery.nearest_classes(vector, among)

    def references_met(self, gallery: Gallery, index: int, distances: Floats) -> Floats:
        return gallery.references[index]

    def by_class(self, log_odds: Floats, owners: Integers) -> Floats:
        return across_references(log_odds, owners, "max")


def scoring_of(model: Model) -> Scoring:
    return (PublishedScoring if model.as_published else Scoring)(model.shortlist, model.pair_shares, model.neighbours)
