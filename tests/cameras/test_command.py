import sys

from typer.testing import CliRunner

from edge_app.cameras.choice import choose_camera
from edge_app.cameras.feed import Feed
from edge_app.cli.main import app


def test_each_listed_camera_can_be_chosen_by_its_first_column(microscope, camera_module, home):
    lines = CliRunner().invoke(app, ["cameras"]).output.splitlines()
    choices = [line.split()[0] for line in lines[:3]]
    assert choices == ["usb:Acme_Scope_01", "pi:0", "simulated"]
    for choice in choices:
        with Feed(choose_camera(choice), home) as feed:
            assert feed.capture().camera.startswith(choice)


def test_with_nothing_plugged_in(by_id, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    listed = CliRunner().invoke(app, ["cameras"])
    assert listed.exit_code == 0
    assert "No camera is plugged in" in listed.output
