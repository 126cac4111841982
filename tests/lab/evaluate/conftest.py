import pytest


@pytest.fixture(scope="session")
def descriptor_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("descriptors")
