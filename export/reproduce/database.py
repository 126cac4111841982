"""The 2013 paper's experiments: ordinary classifiers that are trained and tested on the same species."""

from dataclasses import dataclass, field

import numpy as np

from edge_app.arrays import Integers
from export.reproduce.classifiers import CLASSIFIERS, Classified, classify
from export.reproduce.features import CUTS, EROSIONS
from export.reproduce.splits import split_images
from export.training.collection import Collection

SHARES = (0.4, 0.2, 0.4)
TEXTURES = ("glcm", "lbp_u2")
PAPER_EROSIONS = 6


@dataclass
class Problem:
    """One run on one question: which species, or hardwood or softwood."""

    whole: dict[tuple[str, str], Classified] = field(default_factory=dict)
    """By features and classifier."""
    pieces: dict[str, dict[int, float]] = field(default_factory=dict)
    """By features and number of pieces: the SVM's rate."""
    erosions: dict[str, dict[int, float]] = field(default_factory=dict)
    """By classifier and number of erosions: the rate on the validation images."""


def run(collection: Collection, groups: Integers, seed: int) -> tuple[Problem, Problem | None]:
    """The problem of species, and that of hardwood against softwood where the data set has both.

    `groups` is, for each species, 0 for softwood, 1 for hardwood or −1 for unknown.
    """
    parts = split_images(collection, SHARES, np.random.default_rng(seed))
    features = {name: collection.views(name, np.arange(len(parts[0])))[:, 0] for name in collection.descriptors}

    def solve(classes: Integers, *, sweep_erosions: bool) -> Problem:
        usable = [part & (classes >= 0) for part in parts]
        problem = Problem()
        for name, variant in [("structural", PAPER_EROSIONS), *((texture, 1) for texture in TEXTURES)]:
            for classifier in CLASSIFIERS:
                problem.whole[name, classifier] = classify(classifier, features[f"{name}-{variant}"], classes, usable)
        for name in TEXTURES:
            tuned = problem.whole[name, "SVM"].settings
            problem.pieces[name] = {
                count: classify("SVM", features[f"{name}-{count}"], classes, usable, tuned).rate() for count in CUTS
            }
        for classifier in CLASSIFIERS if sweep_erosions else ():
            problem.erosions[classifier] = {
                count: classify(classifier, features[f"structural-{count}"], classes, usable).validation_rate
                for count in EROSIONS
            }
        return problem

    species = solve(collection.classes, sweep_erosions=False)
    return species, solve(groups[collection.classes], sweep_erosions=True) if {0, 1} <= set(groups) else None
