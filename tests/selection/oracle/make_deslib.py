"""Writes deslib.npz: DESlib's competences and answers on a generated two-class problem.

Run it with deslib==0.3.7 and scikit-learn below 1.7.
"""

from pathlib import Path

import numpy as np
from deslib.dcs import LCA, MCB, OLA, APosteriori, APriori
from deslib.des import KNORAE, KNORAU
from sklearn.linear_model import LogisticRegression

METHODS = {
    "ola": OLA,
    "lca": LCA,
    "a-priori": APriori,
    "a-posteriori": APosteriori,
    "mcb-ola": MCB,
    "knora-e": KNORAE,
    "knora-u": KNORAU,
}
NEIGHBOURS = 7


def main():
    random = np.random.default_rng(0)
    points = np.abs(random.normal(size=(400, 4))).astype(np.float32)
    genuine = (np.linalg.norm(points, axis=1) + random.normal(0, 0.3, 400) < 1.8).astype(int)
    training, validation, queries = np.s_[:130], np.s_[130:280], np.s_[280:]
    pool = [LogisticRegression().fit(points[few], genuine[few]) for few in np.arange(130)[training].reshape(10, 13)]
    # DESlib gives a tie to the first classifier, endgrain to the most accurate.
    pool.sort(key=lambda member: -member.score(points[validation], genuine[validation]))
    log_odds = np.float32([member.decision_function(points) for member in pool])
    values = {
        "validation_points": points[validation],
        "validation_log_odds": log_odds[:, validation],
        "validation_genuine": genuine[validation] == 1,
        "points": points[queries],
        "log_odds": log_odds[:, queries],
        "neighbours": NEIGHBOURS,
    }
    for name, method in METHODS.items():
        options = {} if name.startswith("knora") else {"selection_method": "best"}
        fitted = method(pool, k=NEIGHBOURS, **options).fit(points[validation], genuine[validation])
        distances, region = fitted.get_competence_region(points[queries])
        answers = (log_odds[:, queries].T > 0).astype(int)
        values[f"{name}_competence"] = np.float32(fitted.estimate_competence(region, distances, answers)).T
        values[f"{name}_genuine"] = fitted.predict(points[queries]) == 1
    np.savez_compressed(Path(__file__).with_name("deslib.npz"), **values)


if __name__ == "__main__":
    main()
