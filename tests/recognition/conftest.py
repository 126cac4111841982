import pytest

from edge_app.recognition.recogniser import Recogniser


@pytest.fixture(scope="session")
def recogniser(practice_bank):
    return Recogniser(practice_bank)
