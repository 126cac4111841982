"""The selectors that a bank may name."""

from collections.abc import Callable

from edge_app.errors import BankError
from edge_app.recognition.selection.fixed import FIXED_RULES
from edge_app.recognition.selection.frame import select_for_frame
from edge_app.recognition.selection.interface import Selector, ValidationPairs
from edge_app.recognition.selection.pairwise import PAIR_METHODS

_READY: dict[str, Selector] = {"frame": select_for_frame, **FIXED_RULES}
SELECTORS = (*_READY, *PAIR_METHODS)


def make_selector(name: str, validation: Callable[[], ValidationPairs]) -> Selector:
    """Only the per-pair methods ask for the validation pairs."""
    if name not in SELECTORS:
        raise BankError(f"the bank uses a selector, '{name}', that this version lacks: upgrade it")
    return _READY[name] if name in _READY else PAIR_METHODS[name](validation())
