"""Figures of merit, and their mean and deviation over runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import auc, roc_curve

from edge_app.arrays import Flags, Floats
from export.reporting import Curve, Exhibit, line_plot

RATE = "Recognition rate (%)"
BESIDE_PUBLISHED = ("Here (%)", "σ", "Published (%)", "Published σ")
FALSE_POSITIVE_RATES = np.linspace(0, 1, 101) ** 2  # closest where curves differ


@dataclass(frozen=True)
class Roc:
    true_positive_rates: Floats
    area: float

    @classmethod
    def of(cls, positive: Flags, scores: Floats) -> "Roc":
        false, true, _ = roc_curve(positive, scores)
        return cls(np.interp(FALSE_POSITIVE_RATES, false, true), float(auc(false, true)))


def percent(right: Flags) -> float:
    return 100 * float(right.mean())


def spread(values: Iterable[float]) -> tuple[float, float]:
    """The mean and the sample's standard deviation, which is zero for one run."""
    runs = list(values)
    return float(np.mean(runs)), float(np.std(runs, ddof=len(runs) > 1))


def mean_curve(runs: Sequence[Mapping[int, float]]) -> Curve:
    """Average the runs' curves, at the points that every run has."""
    places = sorted(set.intersection(*map(set, runs)))
    points = [spread(run[place] for run in runs) for place in places]
    return Curve(places, [mean for mean, _ in points], [deviation for _, deviation in points])


def roc_plot(name: str, caption: str, runs: Mapping[str, Sequence[Roc]]) -> Exhibit:
    curves = {}
    for label, rocs in runs.items():
        points = [spread(rates) for rates in np.transpose([roc.true_positive_rates for roc in rocs])]
        area = np.mean([roc.area for roc in rocs])
        curves[f"{label} (AUC {area:.3f})"] = Curve(FALSE_POSITIVE_RATES, *np.transpose(points))
    return line_plot(name, caption, ("False positive rate", "True positive rate"), curves)
