import sys

import pytest

from edge_app.cli.assembly import run
from edge_app.cli.main import app
from edge_app.config import station_home
from edge_app.records.log import Log, records_folder


@pytest.fixture
def log():
    with Log(records_folder(station_home()), station="Santos 1") as log:
        yield log


@pytest.fixture
def drive(tmp_path):
    (tmp_path / "drive").mkdir()
    return tmp_path / "drive"


@pytest.fixture
def endgrain(monkeypatch, capsys, tmp_path):
    """Runs `endgrain log ...`, checks its exit status and returns all it printed."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["endgrain", "log", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            run(app)
        printed = "".join(capsys.readouterr())
        assert stop.value.code == status, printed
        return printed

    return command
