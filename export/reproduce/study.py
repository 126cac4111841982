"""Both papers on one data set: extract features, run every experiment several times, gather the report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import joblib
import numpy as np

from edge_app.datasets import Dataset
from edge_app.enrolment.features import Extraction
from edge_app.errors import ImageError, TableError
from edge_app.taxonomy import Taxonomy
from export.reporting import Section
from export.reproduce import database, database_report, dissimilarity, dissimilarity_report
from export.reproduce.features import FeatureExtraction
from export.training.collection import Collection, collect
from export.training.measure import SIMULATED
from export.training.parallel import extract_all, with_progress
from export.training.pools import Pool, make_pool
from export.training.study import Recipe, usual_frame

FEWEST_SPECIES = FEWEST_SPECIMENS = 5
GROUP_NUMBERS: dict[str | None, int] = {"softwood": 0, "hardwood": 1, None: -1}
Result = TypeVar("Result")


def reproduce(dataset: Dataset, recipe: Recipe, runs: int, progress: Callable[[str], None]) -> list[Section]:
    """Run both papers' experiments on `runs` splits, and return the report's sections, a summary first.

    `recipe` names the pool to set beside the paper's. Raises `TableError` for too few species or specimens.
    """
    _require_enough(len({reference.label for reference in dataset.references}))
    side, aspect = usual_frame(dataset)
    paper, pool = make_pool("paper", side, aspect), make_pool(recipe.pool, side, aspect, recipe.weights)

    progress(f"Extracting the 2015 paper's descriptors from {len(dataset.references)} images.")
    collection = _with_second_specimens(collect(dataset.references, _extraction(paper, recipe.seed), recipe.cache))
    taxonomy = Taxonomy.shipped().merged(dataset.tables)
    groups = {label: GROUP_NUMBERS[taxonomy.describe(label).group] for label in collection.labels}
    unplaced = [label for label, group in groups.items() if group < 0]
    notes = [
        *collection.notes,
        *(f"{label} is not known as hardwood or softwood; genera.csv can say" for label in unplaced),
    ]
    for note in notes:
        progress(f"Note: {note}")
    progress(f"Extracting the 2013 paper's features and those of the {pool.name} pool.")
    features = _with_features(collection, FeatureExtraction.at(paper.extractors[0].side), recipe.cache)
    pooled = _with_features(collection, _extraction(pool, recipe.seed), recipe.cache)

    progress("Running the experiments.")
    seeds = range(recipe.seed, recipe.seed + runs)
    of_2015 = _repeat(partial(dissimilarity.run, collection), seeds, "2015")
    of_pool = _repeat(partial(dissimilarity.run_pool, pooled, pool), seeds, pool.name)
    of_2013 = _repeat(partial(database.run, features, np.array(list(groups.values()))), seeds, "2013")
    summary = dissimilarity_report.summary(of_2015, pool.name, of_pool)
    return [
        Section("Summary", _setting(dataset, collection, runs), [summary]),
        dissimilarity_report.single_section(of_2015),
        dissimilarity_report.combination_section(of_2015),
        dissimilarity_report.selection_section(of_2015),
        database_report.species_section([species for species, _ in of_2013]),
        database_report.groups_section([both for _, both in of_2013 if both]),
        *([Section("Left out", [*dataset.notes, *notes])] if notes or dataset.notes else []),
    ]


def _require_enough(species: int) -> None:
    if species < FEWEST_SPECIES:
        raise TableError(
            f"the papers' splits need {FEWEST_SPECIES} species with {FEWEST_SPECIMENS} specimens each, or with as many "
            "images that do not overlap, and this data set has fewer"
        )


def _with_second_specimens(collection: Collection) -> Collection:
    """Drop the species of one specimen, which cannot be on both sides of a split."""
    specimens = np.bincount(collection.classes[np.unique(collection.specimens, return_index=True)[1]])
    _require_enough(int((specimens >= FEWEST_SPECIMENS).sum()))
    notes = [
        f"left out the species {collection.labels[index]}: it has one specimen"
        for index in np.flatnonzero(specimens < 2)
    ]
    return replace(collection.subset(specimens[collection.classes] > 1), notes=[*collection.notes, *notes])


def _extraction(pool: Pool, seed: int) -> Extraction:
    """Return a pool's extraction. With no augmentations the seed has no effect, so all seeds share one cache entry."""
    return Extraction(pool.extractors, pool.graphs, pool.augmentations, seed if pool.augmentations else 0)


def _with_features(collection: Collection, extraction: Extraction, cache: Path | None) -> Collection:
    features = []
    for result in extract_all(extraction, collection.references, cache):
        if isinstance(result, ImageError):  # it was readable a moment ago
            raise result
        features.append(result)
    return replace(collection, features=features)


def _repeat(run: Callable[[int], Result], seeds: Sequence[int], title: str) -> list[Result]:
    results = joblib.Parallel(return_as="generator")(joblib.delayed(run)(seed) for seed in seeds)
    return list(with_progress(results, len(seeds), title))


def _setting(dataset: Dataset, collection: Collection, runs: int) -> list[str]:
    species, training = len(collection.labels), dissimilarity.training_species_count(collection)
    specimens = (
        "Images of one specimen are never on both sides of a split, nor compared with each other."
        if collection.names_specimens
        else "Some images name no specimen. Those that overlap count as one, and are never on both sides of a split."
    )
    return [
        *([SIMULATED] if dataset.simulated else []),
        f"{len(collection.references)} images of {species} species and {collection.specimens.max() + 1} specimens. "
        f"Each figure is the mean and standard deviation (σ) over {runs} random split{'s' * (runs > 1)}. "
        f"The 2015 experiments train on {training} species and test on the other {species - training}.",
        f"{specimens} If several specimens come from one tree, every rate here is too high for new trees.",
        "The published figures are from Martins, Oliveira, Nisgoski and Sabourin (2013) and from Martins, Oliveira, "
        "Britto and Sabourin (2015), both in Machine Vision and Applications. They are for 2,240 micrographs of 112 "
        "species, 44 of them tested in 2015. Fewer species are easier to tell apart, so on another data set compare "
        "the order of the methods rather than their rates.",
        *([f"Images: {dataset.credit}"] if dataset.credit else []),
    ]
