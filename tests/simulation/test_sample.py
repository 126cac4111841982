import pytest

from edge_app.datasets import read_dataset
from edge_app.errors import UsageError
from edge_app.imaging.load import load_image
from edge_app.simulation import PRACTICE_SPECIES, write_sample


def test_the_sample_reads_as_a_data_set_with_specimens(tmp_path):
    paths = write_sample(tmp_path, PRACTICE_SPECIES[:2], trees=2, spots=2)
    references = read_dataset(tmp_path).references
    assert sorted(reference.path for reference in references) == paths
    assert {reference.label for reference in references} == set(PRACTICE_SPECIES[:2])
    assert len({reference.specimen for reference in references}) == 4
    assert load_image(paths[-1]).shape == (480, 640, 3)


@pytest.mark.parametrize("target", ["", "notes.txt"])
def test_nothing_is_overwritten(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="new or empty folder"):
        write_sample(tmp_path / target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
