"""The practice bank: simulated wood, for the demo, training and tests."""

from importlib.resources import files
from pathlib import Path


def practice_bank_path() -> Path:
    return Path(str(files("endgrain_models") / "practice.bank"))
