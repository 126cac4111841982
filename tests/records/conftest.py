import pytest

from edge_app.records.log import Log


@pytest.fixture
def log():
    with Log(station="Santos 1") as log:
        yield log
