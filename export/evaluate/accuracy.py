"""How often the first candidate is right, and what it is when it is wrong."""

from collections import Counter

import numpy as np
from markupsafe import Markup

from export.evaluate.cases import Evaluation, Prediction, as_taken, by_kind, grouped, named, rate_of, right
from export.evaluate.cells import picture, shaded
from export.evaluate.rates import RATE_COLUMNS, rate
from export.reporting import Cell, Exhibit, Section

MOST_IN_MATRIX = 150
_PAIRS_SHOWN = 8


def accuracy(evaluation: Evaluation) -> Section:
    words = (
        "Top-1 is the share of pictures whose first candidate is right, whether or not the station would be sure of it."
        " A rank counts only the species that the taxonomy places at that rank."
    )
    return Section("Accuracy", [words], [_by_rank(evaluation), _by_species(evaluation)])


def _by_rank(evaluation: Evaluation) -> Exhibit:
    ranks = {"species": list[str | None](evaluation.labels)}
    ranks |= {rank: [getattr(taxon, rank) for taxon in evaluation.taxa] for rank in ("genus", "family", "group")}
    rows: list[tuple[Cell, ...]] = []
    for rank, names in ranks.items():
        for kind, cases in by_kind(evaluation.known).items():
            cases = [case for case in cases if names[case.trial.truth]]
            specimens = [case.specimen for case in cases]
            hits = [names[case.best] == names[case.trial.truth] for case in cases]
            sure = [_is_sure(case, names) for case in cases]
            wrong = [said and not hit for said, hit in zip(sure, hits, strict=True)]
            shares = (rate(flags, specimens).percent for flags in (sure, wrong))
            rows.append((rank, kind, *rate(hits, specimens).cells(), *shares))
    columns = ("Rank", "Pictures", *RATE_COLUMNS, "Sure %", "Sure but wrong %")
    return Exhibit("accuracy-by-rank", "Top-1 by rank; a group is hardwood or softwood", columns, rows, decimals=1)


def _is_sure(case: Prediction, names: list[str | None]) -> bool:
    name = names[case.best]
    return bool(name) and case.posterior.is_sure_of([index for index in case.posterior.classes if names[index] == name])


def _by_species(evaluation: Evaluation) -> Exhibit:
    rows: list[tuple[Cell, ...]] = []
    tested = grouped(evaluation.known, lambda case: case.trial.truth)
    for index, cases in sorted(tested.items(), key=lambda item: _worst_first(item[1])):
        clean, augmented = as_taken(cases), by_kind(cases).get("altered", [])
        mistakes = Counter(evaluation.labels[case.best] for case in cases if not right(case))
        taken_for = mistakes.most_common(1)[0][0] if mistakes else ""
        shares = rate_of(right, augmented).percent, rate_of(named, clean).percent
        rows.append((evaluation.labels[index], *rate_of(right, clean).cells(), *shares, taken_for))
    rows += [
        (label, *rate_of(right, []).cells(), None, None, "not tested: one specimen")
        for index, label in enumerate(evaluation.labels)
        if index not in tested
    ]
    columns = ("Species", *RATE_COLUMNS, "Altered %", "Sure %", "Most taken for")
    return Exhibit("accuracy-by-species", "Top-1 by species, as taken, worst first", columns, rows, decimals=0)


def _worst_first(cases: list[Prediction]) -> tuple[float, ...]:
    return *(rate_of(right, each).percent or 0 for each in (as_taken(cases), cases)), cases[0].trial.truth


def confusions(evaluation: Evaluation) -> Section:
    words = [
        "In the matrix, a row is what the wood is and a column is its first candidate; errors are orange. Relatives"
        " stand together, so those near the diagonal stay within a genus or family. Point at a count for both names.",
        "The look-alikes are the pairs with most errors, either way and altered copies included, and then the nearest"
        " misses. Each shows its worst image beside the other species' most similar reference.",
    ]
    if len(evaluation.labels) > MOST_IN_MATRIX:
        words.append(f"It shows the {MOST_IN_MATRIX} species with most errors.")
    return Section("Confusions and look-alikes", words, [_matrix(evaluation), _look_alikes(evaluation)])


def _matrix(evaluation: Evaluation) -> Exhibit:
    labels, taxa = evaluation.labels, evaluation.taxa
    counts = Counter((case.trial.truth, case.best) for case in as_taken(evaluation.known))
    totals = Counter(case.trial.truth for case in as_taken(evaluation.known))
    errors = Counter(index for pair in counts.elements() if pair[0] != pair[1] for index in pair)
    kept = sorted(range(len(labels)), key=lambda index: -errors[index])[:MOST_IN_MATRIX]
    kept.sort(key=lambda index: (taxa[index].group or "~", taxa[index].family or "~", taxa[index].name))

    def cell(truth: int, best: int) -> Markup:
        if not (count := counts[truth, best]):
            return Markup()
        return shaded(count, totals[truth], f"{labels[truth]} taken for {labels[best]}", right=truth == best)

    return Exhibit(
        "confusion-matrix",
        "Confusion matrix: images as taken",
        ("Wood ↓, taken for →", *(labels[index] for index in kept)),
        [(labels[truth], *(counts[truth, best] for best in kept)) for truth in kept],
        shown=[(labels[truth], *(cell(truth, best) for best in kept)) for truth in kept],
    )


def _look_alikes(evaluation: Evaluation) -> Exhibit:
    """Pairs that were never confused follow, the nearest miss first, so that a perfect score still shows its risks."""
    pairs: dict[frozenset[int], list[Prediction]] = {}
    for case in evaluation.known:
        pairs.setdefault(frozenset((case.trial.truth, _rival(case))), []).append(case)
    ranked = sorted(pairs.values(), key=lambda cases: (-_errors(cases), min(map(_lead, cases))))
    tested = Counter(case.trial.truth for case in evaluation.known)
    labels, collection = evaluation.labels, evaluation.collection
    rows: list[tuple[Cell, ...]] = []
    shown: list[tuple[Cell, ...]] = []
    for cases in ranked[:_PAIRS_SHOWN]:
        nearest_miss = min(as_taken(cases) or cases, key=_lead)
        image, truth, rival = nearest_miss.trial.image, nearest_miss.trial.truth, _rival(nearest_miss)
        counts = _errors(cases), tested[truth] + tested[rival]
        rows.append((labels[truth], labels[rival], *counts))
        shown.append(
            (picture(collection, image), picture(collection, evaluation.nearest_reference(image, rival)), *counts)
        )
    columns = ("Wood", "Its look-alike", "Errors", "Cases of both species")
    return Exhibit("look-alikes", "Look-alike pairs", columns, rows, shown=shown)


def _errors(cases: list[Prediction]) -> int:
    return sum(not right(case) for case in cases)


def _rival(case: Prediction) -> int:
    return next(int(index) for index in case.posterior.classes if index != case.trial.truth)


def _lead(case: Prediction) -> float:
    """The truth's score over its best rival's."""
    evidence = case.trial.evidence
    own = evidence.classes == case.trial.truth
    return float(evidence.scores[own].max(initial=-np.inf) - evidence.scores[~own].max())
