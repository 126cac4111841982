"""Running the ONNX graphs that a bank carries."""

import onnxruntime

from edge_app.errors import BankError


def open_graph(graph: bytes) -> onnxruntime.InferenceSession:
    """A one-thread session: idle threads of several sessions spin and slow each other."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise BankError(f"a graph in the bank cannot be loaded: {error}") from error
