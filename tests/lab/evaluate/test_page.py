import re
from urllib.parse import unquote

from export.evaluate.page import write_page
from export.reporting import Exhibit, Section
from tests.lab.evaluate.making import read_tables


def write(page, name="species", columns=("Name",), cell="oak"):
    return write_page(page, "Title", [Section("Part", [], [Exhibit(name, "Caption", columns, [[cell]])])], "")


def test_a_second_report_replaces_the_first_ones_tables(tmp_path):
    first = write(tmp_path / "a #1.html", "old")
    assert write(tmp_path / "a #1.html") == first and set(read_tables(first)) == {"species"}
    (link,) = re.findall(r'href="([^"#]+\.csv)"', (tmp_path / "a #1.html").read_text())
    assert tmp_path / unquote(link) == first / "species.csv"


def test_users_files_are_never_overwritten(tmp_path):
    edited = write(tmp_path / "report.html") / "species.csv"
    (tmp_path / "report-tables-2").mkdir()
    own = [edited, tmp_path / "species.csv", tmp_path / "report-tables-2" / "species.csv", tmp_path / "report-tables-3"]
    for path in own:
        path.write_text("mine")
    assert write(tmp_path / "report.html") == tmp_path / "report-tables-4"
    assert {path.read_text() for path in own} == {"mine"}


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    folder = write(tmp_path / "report.html", columns=["=1+1"], cell="=caf\udce9.jpg")
    assert read_tables(folder) == {"species": [{"'=1+1": "'=caf\ufffd.jpg"}]}
