import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from typer.testing import CliRunner

from edge_app.cli.main import app

FOLDER = Path(__file__).parents[2] / "systemd"
SERVICES = ["endgrain.service", "endgrain-sync.service", "endgrain-backup.service"]
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


@needs_systemd
def test_systemd_finds_nothing_wrong():
    units = [*FOLDER.glob("*.service"), *FOLDER.glob("*.timer")]
    verified = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert verified.returncode == 0
    assert "endgrain" not in verified.stderr  # It also remarks on the machine's own units.


@needs_systemd
@pytest.mark.parametrize("service", SERVICES)
def test_exposure_is_at_most_three(service):
    command = ["systemd-analyze", "security", "--offline=true", "--threshold=30", FOLDER / service]
    scored = subprocess.run(command, capture_output=True, text=True)
    assert scored.returncode == 0, scored.stdout + scored.stderr


@pytest.mark.parametrize("service", SERVICES)
def test_each_runs_a_command_that_exists(service):
    command = re.search("^ExecStart=/usr/bin/env endgrain (.*)", (FOLDER / service).read_text(), re.MULTILINE)
    assert CliRunner().invoke(app, [*shlex.split(command[1]), "--help"]).exit_code == 0


@pytest.mark.parametrize("constraints", sorted(FOLDER.glob("constraints-*.txt")), ids=lambda path: path.stem)
def test_every_dependency_is_pinned_to_a_version_that_the_project_accepts(constraints):
    pins = dict(re.findall("(?m)^(.+)==(.+)", constraints.read_text()))
    project = tomllib.loads((FOLDER.parent / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] in needed.specifier, needed
