"""The 2013 paper's tables and figures from several runs."""

from collections.abc import Mapping, Sequence

from export.reporting import Cell, Exhibit, Section, line_plot
from export.reproduce import published
from export.reproduce.database import CLASSIFIERS, TEXTURES, Problem
from export.reproduce.measures import BESIDE_PUBLISHED, RATE, mean_curve, roc_plot, spread

PIECES = (
    "Every piece counts as one case and stays with its image. The SVM keeps the settings that the same run found for "
    "whole images."
)


def species_section(runs: Sequence[Problem]) -> Section:
    return Section(
        "2013: all species",
        [
            "Each species' images are split 40/20/40 for training, validation and testing.",
            f"{PIECES} The paper's best is 86% with LBP on smaller pieces.",
        ],
        [
            _rates("2013-table-7", "Table 7: recognition of species", runs, published.SPECIES),
            _pieces("2013-figure-13b", "Figure 13b: species, from images cut into pieces", runs),
        ],
    )


def groups_section(runs: Sequence[Problem]) -> Section:
    heading = "2013: hardwood against softwood"
    if not runs:
        return Section(heading, ["Not run: it needs a hardwood and a softwood, each with at least two specimens."])
    confusion: list[Sequence[Cell]] = []
    areas: list[Sequence[Cell]] = []
    for key in runs[0].whole:
        outcomes = [run.whole[key] for run in runs]
        areas.append((*key, *spread(outcome.roc().area for outcome in outcomes), published.AUC.get(key)))
        for group, name in enumerate(("softwood", "hardwood")):
            here, deviation = spread(outcome.rate(among=group) for outcome in outcomes)
            shares = [(right, 100 - right)[:: -1 if group else 1] for right in (here, published.RECALLS[key][group])]
            confusion.append((*key, name, *shares[0], deviation, *shares[1]))
    called = ("Called softwood (%)", "Called hardwood (%)", "σ", "Published: softwood", "Published: hardwood")
    erosions = {name: mean_curve([run.erosions[name] for run in runs]) for name in CLASSIFIERS}
    return Section(
        heading,
        ["The split is the same. The paper found six erosions best, and the tables use six.", PIECES],
        [
            _rates("2013-table-6", "Table 6: recognition of the two groups", runs, published.GROUPS),
            Exhibit(
                "2013-tables-3-5",
                "Tables 3 to 5: confusion matrices",
                ("Features", "Classifier", "Truth", *called),
                confusion,
                decimals=1,
            ),
            Exhibit(
                "2013-auc",
                "Area under the ROC curve",
                ("Features", "Classifier", "Here", "σ", "Published"),
                areas,
                decimals=3,
            ),
            line_plot("2013-figure-7", "Figure 7: erosions, on the validation images", ("Erosions", RATE), erosions),
            *(
                roc_plot(
                    f"2013-figure-{figure}",
                    f"Figure {figure}: ROC curves for {features}, with hardwood as positive",
                    {name: [run.whole[features, name].roc() for run in runs] for name in CLASSIFIERS},
                )
                for figure, features in enumerate(("structural", *TEXTURES), start=8)
            ),
            _pieces("2013-figure-13a", "Figure 13a: the two groups, from images cut into pieces", runs),
        ],
    )


def _rates(
    name: str, caption: str, runs: Sequence[Problem], paper: Mapping[tuple[str, str], published.PublishedRate]
) -> Exhibit:
    rows = [
        (*key, *spread(run.whole[key].rate() for run in runs), *paper.get(key, published.UNPUBLISHED))
        for key in runs[0].whole
    ]
    return Exhibit(name, caption, ("Features", "Classifier", *BESIDE_PUBLISHED), rows, decimals=1)


def _pieces(name: str, caption: str, runs: Sequence[Problem]) -> Exhibit:
    curves = {features: mean_curve([run.pieces[features] for run in runs]) for features in TEXTURES}
    return line_plot(name, caption, ("Pieces", RATE), curves)
