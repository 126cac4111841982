import os
import shlex
import shutil
import sys

import pytest
import typer

from edge_app.cli import assembly
from edge_app.cli import main as station
from edge_app.config import station_home
from edge_app.installed.sync.status import read_status
from export.cli.commands import repo
from tests.sync.laboratory import Laboratory, assert_in_use, edition


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def first(practice_bank):
    return edition(practice_bank, "first")


@pytest.fixture(scope="session")
def second(practice_bank):
    return edition(practice_bank, "second", pictures=3)


@pytest.fixture(scope="session")
def synced_once(tmp_path_factory, first):
    folder = tmp_path_factory.mktemp("synced")
    lab = Laboratory(folder).create()
    lab.publish(first)
    lab.be_trusted(folder / "home")
    lab.url = str(lab.folder)
    assert lab.sync(folder / "home").cause is None
    return folder


@pytest.fixture
def lab(synced_once, tmp_path):
    """A laboratory that has published `first`, which the test's station has installed."""
    shutil.copytree(synced_once, tmp_path, symlinks=True, dirs_exist_ok=True)
    with Laboratory(tmp_path).serving() as laboratory:
        yield laboratory


@pytest.fixture
def refused(lab, first):
    """Syncs, expects a failure, and checks that it is on record and that the old bank is whole and in use."""

    def check(cause, words, **settings):
        status = lab.sync(**settings)
        assert (status.cause, words in str(status.message)) == (cause, True), str(status.message)
        assert read_status(station_home()) == status
        assert status.last_success < status.last_attempt
        assert_in_use(first)

    return check


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command line in this process, checks its exit status and returns all that it printed."""

    def command(line, status=0):
        program, *arguments = shlex.split(line)
        monkeypatch.setattr(sys, "argv", [program, *arguments])
        with pytest.raises(SystemExit) as stop:
            assembly.run(_application(program))
        printed = "".join(capsys.readouterr())
        assert stop.value.code == status, printed
        return printed

    return command


def _application(program):
    """The laboratory's other commands may need its extra libraries."""
    if program == "endgrain":
        return station.app
    app = typer.Typer()
    app.add_typer(repo.app)
    return app
