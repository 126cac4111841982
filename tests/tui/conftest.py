from functools import cache

import pytest

from edge_app import simulation
from edge_app.locale import set_language
from edge_app.station import Station
from edge_app.tui import scanner

_draw_once = cache(simulation.draw)


@pytest.fixture(autouse=True)
def english():
    yield
    set_language("en")


@pytest.fixture
def brisk(monkeypatch):
    """Held keys are released at once, and each picture of wood is drawn once for all tests."""
    monkeypatch.setattr(scanner, "GAP_SECONDS", 0.002)
    monkeypatch.setattr(scanner, "TAIL_SECONDS", 0.002)
    monkeypatch.setattr(simulation, "draw", _draw_once)


@pytest.fixture
def station(brisk):
    """On the simulated microscope and the practice bank."""
    with Station("simulated") as station:
        yield station
