import os

import pytest

# Tests run side by side, where libraries' thread pools would only fight each other.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ[variable] = "1"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A station home of the test's own, so that no test touches a real one."""
    folder = tmp_path / "home"
    monkeypatch.setenv("ENDGRAIN_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def practice_bank():
    from edge_app.bank.archive import open_bank
    from edge_app.bank.practice import practice_bank_path

    return open_bank(practice_bank_path())
