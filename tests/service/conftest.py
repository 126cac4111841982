from contextlib import closing

import pytest

from edge_app.config import GpioSettings
from edge_app.service.panel import Panel
from edge_app.service.triggers import Triggers
from tests.station.conftest import station  # noqa: F401


@pytest.fixture
def triggers(station):  # noqa: F811
    with closing(Panel(GpioSettings(), print)) as panel:
        yield Triggers(station, panel)
