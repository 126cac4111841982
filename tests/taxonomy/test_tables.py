import os
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_app import limits
from edge_app.errors import TableError
from edge_app.tables import parse_table, read_table, resolve_path, write_table


def cells(content):
    return [tuple(row.cells.values()) for row in parse_table(content, "t.csv", ["path", "species"], ["specimen"])]


@pytest.mark.parametrize(
    "text",
    [
        "path,species\na b.jpg,Ipê\n",
        "\ufeffpath;species\r\na b.jpg;Ipê\r\n",
        "path\tspecies\ra b.jpg\tIpê\r",
        "sep=;\n PATH ; Species \n a b.jpg ; Ipê\u00a0\n",
        'My woods, 2024;;\n\n"Species";"Notes";"Path"\n;;\n"Ipê";"x;\ny";"a b.jpg"\n\n',
        "path,species,,\na b.jpg,Ipê,,,,",
        "path,species,specimen\na b.jpg,Ipê",
    ],
)
def test_a_table_as_spreadsheets_save_it_gives_the_clean_rows(text):
    assert cells(text.encode()) == [("a b.jpg", "Ipê", "")]


def test_rows_know_their_line():
    rows = parse_table(b'title\npath,note\n\na,"two\nlines"\nb,\n', "t.csv", ["path"])
    assert [row.line for row in rows] == [4, 6]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "t.csv has no header line with the columns 'path' and 'species'"),
        ("path,species\na,Ipê".encode("cp1252"), "t.csv, line 2: .*CSV UTF-8"),
        ("path,species".encode("utf-16"), "CSV UTF-8"),
        (b"path,species,Species\n", "line 1: there are two columns named 'species'"),
        (b"path,species\na,b\nc,Quercus alba, L.\n", "line 3: more cells"),
        (b'path,species\na,"b\nc,d\n', "line 2: check the quotation marks"),
        (b"path,species,Specimen ID\n", "rename the column 'Specimen ID' to 'specimen'"),
        (b"path,species,speciman\n", "rename the column 'speciman'"),
    ],
)
def test_what_cannot_be_read_without_guessing_is_refused_with_its_cause(content, cause):
    with pytest.raises(TableError, match=cause):
        cells(content)


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    path = tmp_path / "t.csv"
    with pytest.raises(TableError, match="cannot be read"):
        read_table(path, ["path"])
    path.touch()
    os.truncate(path, limits.TABLE_BYTES + 1)
    with pytest.raises(TableError, match="over the limit"):
        read_table(path, ["path"])


@pytest.mark.parametrize(
    "cell",
    [
        "Ipê/a.jpg",
        r".\Ipê\a.jpg",
        r"IPÊ\A.JPG",
        unicodedata.normalize("NFD", "Ipê/a.jpg"),
        r"C:\Users\lab\woods\Ipê\a.jpg",
        r"\\server\share\Ipê\a.jpg",
    ],
)
def test_a_path_from_another_system_finds_its_file(tmp_path, cell):
    image = tmp_path / "Ipê" / "a.jpg"
    image.parent.mkdir()
    image.touch()
    assert resolve_path(cell, tmp_path / "t.csv").samefile(image)


def test_a_file_name_alone_is_not_taken_from_another_machines_folder(tmp_path):
    (tmp_path / "a.jpg").touch()
    assert not resolve_path(r"C:\other\a.jpg", tmp_path / "t.csv").exists()
    assert resolve_path(rf"C:\{tmp_path.name}\a.jpg", tmp_path / "t.csv").exists()


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(*[st.text(st.sampled_from('ab ,;"\nê'), min_size=1).map(str.strip).filter(bool)] * 3)))
def test_written_tables_read_back(rows):
    assert cells(write_table(["path", "species", "specimen"], rows)) == rows


@settings(derandomize=True, deadline=None, database=None)
@given(st.binary() | st.text(',;"\r\n\0a').map(lambda text: f"{text}\npath,species\n{text}".encode()))
def test_any_bytes_give_rows_or_a_table_error(content):
    try:
        assert all(len(row) == 3 for row in cells(content))
    except TableError as error:
        assert "t.csv" in str(error)
