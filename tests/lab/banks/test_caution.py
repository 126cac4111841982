"""What `build` says of a cautious bank, on made-up trials."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from edge_app.recognition.calibration import Calibration, Evidence
from export.training.diagnosis import caution_lines
from export.training.trials import Trial

CALIBRATION = Calibration(
    sharpness=1,
    in_bank_weights=(0,) * 6,
    offset=9,
    capture_gain=0,
    ood_threshold=1,
    least_score=0,
    threshold=0.999,
    threshold_enrolled=0.999,
    accuses=True,
)


def advice(*, best=0, stranger=False, cleared=0.2, top1=0.99):
    """Of a bank of twelve species and 500 images, given one trial of an image of the first species."""
    evidence = Evidence(np.array([best, 5]), np.array([6.0, 0.0]), np.array([5, 5]), np.zeros(2, bool), 0.0)
    study = SimpleNamespace(
        collection=SimpleNamespace(labels="ABCDEFGHIJKL", references=[SimpleNamespace(path=Path("odd.jpg"))]),
        validation=SimpleNamespace(trials=[Trial(0, 0, 0, stranger, not stranger, None, evidence)]),
        calibration=CALIBRATION,
        pool=SimpleNamespace(name="classic"),
    )
    return caution_lines(study, SimpleNamespace(honest_cleared=cleared, top1=top1, cases=500))


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"best": 1}, "odd.jpg passes for B"),
        ({"best": 1, "stranger": True}, "A and B"),
        ({"top1": 0.6}, "field pool"),
    ],
)
def test_each_cause_is_named_alone(fault, words):
    _, cause = advice(**fault)
    assert words in cause


def test_a_bank_that_clears_most_wood_gets_no_advice():
    assert advice(best=1, cleared=0.9) == []
