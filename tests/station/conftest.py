from functools import cache

import pytest

from edge_app import simulation
from edge_app.config import station_home
from edge_app.station.live import LiveStation
from tests.station.making import OAK

_draw_once = cache(simulation.draw)


@pytest.fixture
def station(monkeypatch):
    """On the simulated microscope and the practice bank, with oak under the lens."""
    monkeypatch.setattr(simulation, "draw", _draw_once)
    station = LiveStation(station_home(), "simulated")
    station.driver.place(OAK)
    with station:
        yield station
