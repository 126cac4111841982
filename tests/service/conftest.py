from contextlib import closing

import pytest

from edge_app.config import GpioSettings
from edge_app.service.desk import Desk
from edge_app.service.panel import Panel
from tests.station.conftest import station  # noqa: F401


@pytest.fixture
def desk(station):  # noqa: F811
    with closing(Panel(GpioSettings(), print)) as panel:
        yield Desk(station, panel)
