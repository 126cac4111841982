"""The 2015 paper's tables and figures from several runs."""

from collections.abc import Sequence

from edge_app.recognition.selection.dynamic import METHODS
from edge_app.recognition.selection.fusion import RULES
from export.reporting import Cell, Exhibit, Section, line_plot
from export.reproduce import published
from export.reproduce.dissimilarity import CURVE_DESCRIPTOR, RULES_TRIED_ON, Run
from export.reproduce.measures import BESIDE_PUBLISHED, RATE, mean_curve, roc_plot, spread

HEADLINE_METHOD = "mcb-a-posteriori"


def summary(runs: Sequence[Run], pool: str, pool_rates: Sequence[float]) -> Exhibit:
    best = list(published.ENSEMBLES)[:5]
    rows = [
        ("surf, the paper's best descriptor", *_rate(runs, "surf"), *published.SINGLE["surf"]),
        ("The paper's best ensemble", *_ensemble(runs, frozenset(best)), *published.ENSEMBLES[best[-1]]),
        (
            f"{HEADLINE_METHOD}, the paper's best method",
            *_rate(runs, HEADLINE_METHOD),
            *published.SELECTION[HEADLINE_METHOD],
        ),
        ("Oracle: any one descriptor is right", *spread(run.oracle for run in runs), *published.ORACLE),
        (f"endgrain's {pool} pool", *spread(pool_rates), *published.UNPUBLISHED),
    ]
    return Exhibit(
        "2015-summary", "Identifying species that were never trained on", ("Method", *BESIDE_PUBLISHED), rows
    )


def single_section(runs: Sequence[Run]) -> Section:
    rows = [(name, *_rate(runs, name), *rate) for name, rate in published.SINGLE.items()]
    by_rule: list[Sequence[Cell]] = [
        (rule, *(part for name in RULES_TRIED_ON for part in spread(run.across_references[name, rule] for run in runs)))
        for rule in RULES
    ]
    return Section(
        "2015: single classifiers",
        [
            "A training species' images are split 60/40 for training and validation. Each test image meets every test "
            "image of another specimen, and a species scores as its best reference does (the Max rule). The paper "
            "found that rule best, and that more training species keep helping."
        ],
        [
            Exhibit("2015-table-2", "Table 2: each descriptor alone", ("Descriptor", *BESIDE_PUBLISHED), rows),
            Exhibit(
                "2015-reference-rules",
                "Fixed rules across a species' references",
                ("Rule", *(heading for name in RULES_TRIED_ON for heading in (f"{name} (%)", f"{name} σ"))),
                by_rule,
            ),
            line_plot(
                "2015-figure-5",
                "Figure 5: the number of training species",
                ("Training species", RATE),
                {CURVE_DESCRIPTOR: mean_curve([run.training_species for run in runs])},
            ),
        ],
    )


def combination_section(runs: Sequence[Run]) -> Section:
    order = list(published.ENSEMBLES)
    theirs = [
        (f"and {name}" if place else name, *_ensemble(runs, frozenset(order[: place + 1])), *published.ENSEMBLES[name])
        for place, name in enumerate(order)
    ]
    ranked = sorted(runs[0].ensembles, key=lambda members: -_ensemble(runs, members)[0])
    best = [next(each for each in ranked if len(each) == size + 1) for size in range(len(published.SINGLE))]
    ours = [(len(members), _listed(members), *_ensemble(runs, members)) for members in best]
    rules = [(rule, *_rate(runs, rule)) for rule in RULES]
    curves = {_listed(best[0]): best[0], "best ensemble": next(each for each in ranked if len(each) > 1)}
    return Section(
        "2015: combination",
        ["The best ensembles are picked by their test results, as in the paper, so their rates are too high."],
        [
            Exhibit(
                "2015-table-3",
                "Table 3: the paper's ensembles, by the Max rule",
                ("Ensemble", *BESIDE_PUBLISHED),
                theirs,
            ),
            Exhibit(
                "2015-best-ensembles",
                "The best ensemble of each size here",
                ("Size", "Ensemble", *BESIDE_PUBLISHED[:2]),
                ours,
            ),
            Exhibit(
                "2015-matcher-rules", "Fixed rules across all ten classifiers", ("Rule", *BESIDE_PUBLISHED[:2]), rules
            ),
            roc_plot(
                "2015-figure-6",
                "Figure 6: ROC curves for the best descriptor and the best ensemble",
                {label: [run.roc(members) for run in runs] for label, members in curves.items()},
            ),
        ],
    )


def selection_section(runs: Sequence[Run]) -> Section:
    rows = [
        (name, method.neighbours, *_rate(runs, name), *published.SELECTION.get(name, published.UNPUBLISHED))
        for name, method in METHODS.items()
    ]
    by_behaviour = [name for name, method in METHODS.items() if method.by_behaviour]
    return Section(
        "2015: dynamic selection",
        [
            "Competence is judged on the k validation pairs nearest to each test pair. The tables use the k that the "
            "paper found best; the plots try others. An MCB method lets all ten vote where none stands out."
        ],
        [
            Exhibit("2015-table-4", "Table 4 and section 7.3: each method", ("Method", "k", *BESIDE_PUBLISHED), rows),
            _by_neighbourhood(
                runs, "2015-figure-7", "Figure 7", [name for name in METHODS if name not in by_behaviour]
            ),
            _by_neighbourhood(runs, "2015-figure-7-mcb", "Figure 7 for MCB", by_behaviour),
            roc_plot(
                "2015-figure-8",
                "Figure 8: ROC curves for the MCB methods",
                {name: [run.roc([name]) for run in runs] for name in by_behaviour},
            ),
            _choices(runs),
        ],
    )


def _by_neighbourhood(runs: Sequence[Run], name: str, figure: str, methods: Sequence[str]) -> Exhibit:
    curves = {method: mean_curve([run.neighbourhoods[method] for run in runs]) for method in methods}
    return line_plot(name, f"{figure}: the size of the neighbourhood", ("k", RATE), curves, log_x=True)


def _choices(runs: Sequence[Run]) -> Exhibit:
    rows: list[Sequence[Cell]] = []
    for place, method in enumerate(published.CHOOSERS):
        for descriptor, shares in published.CHOSEN.items():
            rows.append((method, descriptor, *spread(run.chosen[method][descriptor] for run in runs), shares[place]))
        if METHODS[method].by_behaviour:
            rows.append((method, "the vote", *spread(100 - sum(run.chosen[method].values()) for run in runs), None))
    caption = "Table 5: the share of pairs that each classifier decided"
    return Exhibit("2015-table-5", caption, ("Method", "Decided by", *BESIDE_PUBLISHED[:3]), rows)


def _rate(runs: Sequence[Run], name: str) -> tuple[float, float]:
    return spread(run.rates[name] for run in runs)


def _ensemble(runs: Sequence[Run], members: frozenset[str]) -> tuple[float, float]:
    return spread(run.ensembles[members] for run in runs)


def _listed(members: frozenset[str]) -> str:
    return ", ".join(name for name in published.SINGLE if name in members)
