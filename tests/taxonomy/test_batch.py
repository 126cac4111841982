import pytest

from edge_app.cli.batch import BatchItem, read_batch
from edge_app.errors import TableError
from edge_app.taxonomy.declared import Declaration


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "batch.csv").write_text(text, encoding="utf-8")
        return read_batch(tmp_path / "batch.csv")

    return read


def test_rows_of_one_specimen_become_one_item_in_order_of_first_appearance(read, tmp_path):
    items = read(
        "path,declared,specimen,origin,form\n"
        "a.jpg,,2,,\n"
        "b.jpg,,,,\n"
        "c.jpg,Quercus alba; red oak,2,US|CA,logs\n"
        "b.jpg,teak,,,\n"
        "d.jpg,Red Oak|quercus alba,2,,\n"
    )
    assert items == [
        BatchItem(
            tuple(tmp_path / name for name in ("a.jpg", "c.jpg", "d.jpg")),
            Declaration(("Quercus alba", "red oak"), ("US", "CA"), "logs"),
            "2",
        ),
        BatchItem((tmp_path / "b.jpg",), Declaration(), None),
        BatchItem((tmp_path / "b.jpg",), Declaration(("teak",)), None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,specimen,declared\na,1,oak\nb,2,ash\nc,1,ash\n", "line 4: .*'ash' here but 'oak' on line 2"),
        ("path,specimen,origin\na,1,BR\nb,1,PE\n", "line 3: .*origin 'PE' here but 'BR' on line 2"),
        ("path,declared\n,oak\n", "line 2: the 'path' cell is empty"),
        ("path,Declaration\na,oak\n", "rename the column 'Declaration' to 'declared'"),
        ("path\n", "lists no images"),
    ],
)
def test_an_ambiguous_batch_is_refused(read, text, cause):
    with pytest.raises(TableError, match=cause):
        read(text)


def test_a_data_sets_csv_serves_as_a_batch_without_declarations(read):
    assert read("path,species\na.jpg,oak\n")[0].declaration == Declaration()
