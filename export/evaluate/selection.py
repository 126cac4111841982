"""The bank's selector beside each fixed fusion and each descriptor alone, on the same trials."""

import numpy as np

from edge_app.arrays import Floats
from edge_app.recognition.selection.fusion import RULES
from export.evaluate.cases import Evaluation, right
from export.evaluate.rates import RATE_COLUMNS, Rate, rate
from export.reporting import Cell, Exhibit, Section


class Fusions:
    """For each way of combining the descriptors, whether each known case comes out right."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        pairs = [case.trial.scores.log_odds for case in evaluation.known]
        self.selector = evaluation.study.pool.selector
        self.selected = [right(case) for case in evaluation.known]
        self.fixed = {name: self._hits([rule(each).log_odds for each in pairs]) for name, rule in RULES.items()}
        self.alone = {
            name: self._hits([each[place] for each in pairs])
            for place, name in enumerate(evaluation.collection.descriptors)
        }

    def summary(self) -> str:
        best = max(self.fixed, key=lambda name: sum(self.fixed[name]))
        own, rival = (self._rate(hits).percent for hits in (self.selected, self.fixed[best]))
        return f"Top-1 over all pictures: {own:.1f}% by {self._name()}, {rival:.1f}% by the best fixed fusion ({best})"

    def section(self) -> Section:
        words = [
            f"{self.summary()}.",
            "Every method ranks the same shortlist with the same matchers. “Gained” counts the cases that the bank's"
            " selector has right and the method has wrong, and “lost” the reverse. Where the two are close, the"
            " difference is chance.",
        ]
        return Section("Selection and fusion", words, [self._comparison(), self._choices()])

    def _name(self) -> str:
        return f"{'the fixed rule' if self.selector in RULES else 'dynamic selection'} ({self.selector})"

    def _hits(self, fused: list[Floats]) -> list[bool]:
        """From each case's log-odds `[pair]`."""
        scoring = self._evaluation.study.pool.scoring
        hits = []
        for case, log_odds in zip(self._evaluation.known, fused, strict=True):
            scores = case.trial.scores
            best = scores.classes[scoring.by_class(log_odds, scores.owners).argmax()]
            hits.append(bool(best == case.trial.truth))
        return hits

    def _rate(self, hits: list[bool]) -> Rate:
        return rate(hits, [case.specimen for case in self._evaluation.known])

    def _comparison(self) -> Exhibit:
        methods = {f"Bank: {self._name()}": self.selected}
        methods |= {f"Fixed: {name}": hits for name, hits in self.fixed.items()}
        methods |= {f"Alone: {name}": hits for name, hits in self.alone.items()}
        augmented = np.array([case.trial.view > 0 for case in self._evaluation.known])
        own = np.array(self.selected)
        rows: list[tuple[Cell, ...]] = []
        for name, hits in methods.items():
            theirs = np.array(hits)
            kinds = (float(100 * theirs[kind].mean()) if kind.any() else None for kind in (~augmented, augmented))
            changes = int((own & ~theirs).sum()), int((theirs & ~own).sum())
            rows.append((name, *self._rate(hits).cells()[:3], *kinds, *changes))
        columns = ("Method", *RATE_COLUMNS[:3], "As taken %", "Altered %", "Gained", "Lost")
        return Exhibit("fusions", f"Top-1 of each method on {len(own)} cases", columns, rows, decimals=1)

    def _choices(self) -> Exhibit:
        weights = np.array([case.trial.scores.weights for case in self._evaluation.known], float)
        leading = weights == weights.max(axis=1, keepdims=True)
        shares = (100 * each.mean(axis=0) for each in (weights > 0, leading / leading.sum(axis=1)[:, None], weights))
        rows = list(zip(self.alone, *(each.tolist() for each in shares), strict=True))
        columns = ("Descriptor", "Selected, % of cases", "Trusted most, % of cases", "Mean weight, %")
        return Exhibit("selected", "How often each descriptor was selected", columns, rows, decimals=1)
