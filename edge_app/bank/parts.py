"""Decoding a bank's arrays and ONNX graphs, so that neither can run code or read a file."""

import io
import re
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from edge_app.errors import BankError


def encode_array(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def decode_array(content: bytes) -> NDArray[Any]:
    try:
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except (ValueError, MemoryError) as error:
        raise BankError(f"an array in the bank is malformed: {error}") from error


# Wherever a tensor lies in a graph, it can name a file only under the key "location". Protobuf stores that string whole
# after its length, whose last byte is 8, or 0 if padded. Searching for it needs no parser that could read the graph
# differently from onnxruntime's, and does not depend on where a release of onnxruntime would look for the file.
_OUTSIDE_FILE = re.compile(rb"location(?<=[\x00\x08]location)")


def open_graph(graph: bytes) -> onnxruntime.InferenceSession:
    """A one-thread session: idle threads of several sessions spin and slow each other."""
    if _OUTSIDE_FILE.search(graph):
        raise BankError("a graph in the bank points at a file outside the bank")
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.load_model_format", "ONNX")  # never its own flatbuffer format
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # A plan for each size of picture takes 20 MB more, and saves next to no time.
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise BankError(f"a graph in the bank cannot be loaded: {error}") from error
