import pytest

from edge_app.simulation import write_sample
from tests.lab.banks.laboratory import SPECIES, Bench


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    write_sample(folder / "woods", SPECIES, trees=3, spots=2)
    return Bench(folder / "woods", folder / "cache")


@pytest.fixture(scope="session")
def built(bench):
    """The file of a bank built in one process, and what the command printed."""
    file = bench.images.with_suffix(".bank")
    return file, bench.build(bench.images, file)[0]
