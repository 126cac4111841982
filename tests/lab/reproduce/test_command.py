import csv
import re
from unittest.mock import Mock

import cv2
import pytest
from typer.testing import CliRunner

from edge_app.enrolment.features import Extraction
from edge_app.errors import TableError
from edge_app.imaging.load import encode_png
from edge_app.simulation import PRACTICE_SPECIES
from edge_app.simulation.wood import draw
from edge_app.taxonomy import Taxonomy
from export.cli.commands.reproduce import app

CAVEAT = "SIMULATED wood; not tested on new trees"


def write_like_ufpr(folder, species, images):
    """Numbered folders of PNG files, without specimens."""
    for number, name in enumerate(species, start=1):
        (place := folder / f"{number:03} {name}").mkdir(parents=True)
        for tree in range(images):
            image = cv2.resize(draw(name, tree, 0), (256, 192), interpolation=cv2.INTER_AREA)
            (place / f"{number:03}{tree + 1:02}.png").write_bytes(encode_png(image))


def reproduce(folder):
    arguments = [folder / "wood", "-o", folder / "out", "--cache", folder / "cache", "--runs", 1, "--jobs", 1]
    return CliRunner().invoke(app, [*map(str, arguments), "--pool", "classic"], catch_exceptions=False)


def test_one_command_writes_every_table_and_resumes_from_its_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("export.training.svm._GAMMAS", (2.5,))  # the grid search is tested with `build`
    taxonomy = Taxonomy.shipped()
    by_group = sorted(PRACTICE_SPECIES, key=lambda name: taxonomy.describe(name).group)
    write_like_ufpr(tmp_path / "wood", by_group[:4] + by_group[-1:], images=5)
    write_like_ufpr(tmp_path / "wood", by_group[4:5], images=1)
    (tmp_path / "wood" / "dataset.toml").write_text("simulated = true")
    with monkeypatch.context() as patch:
        patch.setattr("export.reproduce.study._repeat", Mock(side_effect=KeyboardInterrupt))
        assert reproduce(tmp_path).exit_code != 0
    monkeypatch.setattr(Extraction, "__call__", lambda *arguments: pytest.fail("extracted features again"))
    assert CAVEAT in reproduce(tmp_path).output

    page = (tmp_path / "out" / "report.html").read_text()
    assert "SIMULATED" in page and "25 images of 5 species" in page and f"{by_group[4]}: it has one specimen" in page
    assert not re.search(r"\bnan\b", re.sub(r"base64,[^\"]*", "", page))
    tables = {path.name: list(csv.reader(path.read_text().splitlines())) for path in (tmp_path / "out").glob("*.csv")}
    assert set(re.findall(r'href="([^"]+\.csv)"', page)) == set(tables)
    assert all(row[-1] == CAVEAT for table in tables.values() for row in table[1:])
    rows = {"2015-table-2": 10, "2015-table-3": 8, "2015-table-4": 10, "2015-table-5": 42, "2013-tables-3-5": 18}
    assert {name: len(tables[f"{name}.csv"]) - 1 for name in rows} == rows
    assert ["mcb-a-posteriori", "8", "93.03"] in [[*row[:2], row[4]] for row in tables["2015-table-4.csv"]]
    assert max(float(row[2]) for row in tables["2013-table-7.csv"][1:]) >= 60  # chance is 20


@pytest.mark.parametrize("species", [4, 5])
def test_too_small_a_data_set_is_refused_with_what_it_needs(tmp_path, species):
    write_like_ufpr(tmp_path / "wood", PRACTICE_SPECIES[:species], images=1)
    with pytest.raises(TableError, match="need 5 species with 5 specimens each"):
        reproduce(tmp_path)
