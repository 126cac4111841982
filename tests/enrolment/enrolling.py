import pytest
from msgspec.structs import replace

from edge_app.config import station_home
from edge_app.datasets import read_dataset
from edge_app.enrolment.features import Extraction
from edge_app.enrolment.revision import Revision
from edge_app.errors import ImageError
from edge_app.station import Station


def add_references(bank, references, *, local):
    """The bank with these references, all or none."""
    features = list(Extraction.of(bank)(references))
    for error in (each for each in features if isinstance(each, ImageError)):
        raise error
    revision = Revision(bank)
    revision.add(references, features, local=local)
    return revision.bank()


def enrol(folder, most=None, by="someone"):
    dataset = read_dataset(folder)
    with Station(station_home()) as station:
        return station.enrol(replace(dataset, references=dataset.references[:most]), by, pytest.fail)
