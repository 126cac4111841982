"""A matcher as an ONNX graph. ONNX's own SVM operator is many times slower than the same kernel as matrix products."""

from typing import Any

import numpy as np
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.algebra import onnx_ops
from skl2onnx.common.data_types import FloatTensorType

from edge_app.arrays import Floats
from edge_app.errors import BankError
from edge_app.recognition.scorer import INPUT, Matchers
from export.training.backbone import IR_VERSION, OPSET
from export.training.svm import Matcher

TOLERANCE = 0.01
"""In log-odds, between ONNX and scikit-learn."""


def matcher_graph(matcher: Matcher, differences: Floats) -> bytes:
    """Raises `BankError` unless the graph gives scikit-learn's answers on these differences."""
    inputs = [(INPUT, FloatTensorType([None, differences.shape[1]]))]
    model = convert_sklearn(matcher, "matcher", inputs, target_opset=OPSET)
    model.ir_version = IR_VERSION
    graph = bytes(model.SerializeToString())
    error = np.abs(Matchers([graph])([differences])[0] - matcher.predict(differences)).max()
    if not error <= TOLERANCE:
        raise BankError(f"a matcher's ONNX graph differs from scikit-learn by {error:.3g} in log-odds")
    return graph


def _shape(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, 1])


def _convert(scope: Any, operator: Any, container: Any) -> None:
    """exp(−γ|x − s|²) = exp(2γ x·s − γ|s|² − γ|x|²); Platt's line is folded into the dual coefficients."""
    matcher = operator.raw_operator
    svm, source = matcher.svm, operator.inputs[0]
    support = svm.support_vectors_

    def node(name: str, *inputs: Any, **options: Any) -> Any:
        inputs = tuple(each.astype(np.float32) if isinstance(each, np.ndarray) else each for each in inputs)
        return getattr(onnx_ops, f"Onnx{name}")(*inputs, op_version=container.target_opset, **options)

    products = node("Gemm", source, 2 * svm.gamma * support.T, -svm.gamma * (support**2).sum(axis=1))
    lengths = node("MatMul", node("Mul", source, source), np.full((support.shape[1], 1), svm.gamma))
    kernel = node("Exp", node("Sub", products, lengths))
    weights, bias = matcher.slope * svm.dual_coef_.T, matcher.slope * svm.intercept_ + matcher.intercept
    node("Gemm", kernel, weights, bias, output_names=operator.outputs[:1]).add_to(scope, container)


update_registered_converter(Matcher, "EndgrainMatcher", _shape, _convert)
