import struct

import pytest

from edge_app.bank.parts import open_graph
from edge_app.errors import BankError
from tests.bank.graph_bytes import model, tensor


@pytest.mark.parametrize("as_constant", [False, True])
@pytest.mark.parametrize("name", [b"weights", b"allocation", b"location_map"])
def test_a_graph_that_holds_its_weights_runs(name, as_constant):
    session = open_graph(model(tensor(name), name, as_constant))
    assert session.run(None, {})[0].tolist() == [1.5]


@pytest.mark.parametrize("pad", [False, True], ids=["plain length", "padded length"])
@pytest.mark.parametrize("as_constant", [False, True], ids=["initializer", "constant"])
def test_a_graph_that_points_at_an_outside_file_is_refused(tmp_path, monkeypatch, as_constant, pad):
    (tmp_path / "outside").write_bytes(struct.pack("<f", 7))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BankError, match="points at a file outside"):
        open_graph(model(tensor(file=b"outside", pad=pad), as_constant=as_constant))


def test_onnxruntimes_own_format_is_refused(tmp_path):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.optimized_model_filepath = str(tmp_path / "graph.ort")
    onnxruntime.InferenceSession(model(tensor()), options, providers=["CPUExecutionProvider"])
    flatbuffer = (tmp_path / "graph.ort").read_bytes()
    assert flatbuffer[4:8] == b"ORTM"
    with pytest.raises(BankError, match="cannot be loaded"):
        open_graph(flatbuffer)


@pytest.mark.parametrize("content", [b"", b"not a graph", model(tensor())[:-9]])
def test_anything_else_is_a_bank_error(content):
    with pytest.raises(BankError, match="cannot be loaded"):
        open_graph(content)
