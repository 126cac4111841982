"""MobileNetV3-Large (Howard et al., 2019) as an ONNX graph, cut short and built straight from timm's weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from edge_app.arrays import Floats

OPSET, IR_VERSION = 17, 9  # The oldest onnxruntime that a station may have reads these.

_BLOCKS = {1: 2, 2: 3, 3: 4, 4: 2}  # Inverted residuals in each stage.
_HALVING_STAGES = (1, 2, 3)
_FIRST_HARD_SWISH_STAGE = 3


def backbone_graph(weights: Mapping[str, Floats]) -> bytes:
    """Build the graph that maps `picture` `[1, 3, height, width]` to four vectors of channel statistics.

    The wide layers inside the blocks tell timbers apart better than the blocks' narrow outputs.
    """
    graph = _Graph(weights)
    trunk = graph.activate(graph.convolve("picture", "conv_stem", "bn1", stride=2), hard=True)
    inner = graph.activate(graph.convolve(trunk, "blocks.0.0.conv_dw", "blocks.0.0.bn1"), hard=False)
    trunk = graph.add("Add", trunk, graph.convolve(inner, "blocks.0.0.conv_pw", "blocks.0.0.bn2"))

    expanded, filtered, stages = {}, {}, {}
    for stage, blocks in _BLOCKS.items():
        hard = stage >= _FIRST_HARD_SWISH_STAGE
        for block in range(blocks):
            name = f"blocks.{stage}.{block}"
            stride = 2 if block == 0 and stage in _HALVING_STAGES else 1
            inner = expanded[name] = graph.activate(graph.convolve(trunk, f"{name}.conv_pw", f"{name}.bn1"), hard)
            inner = filtered[name] = graph.activate(
                graph.convolve(inner, f"{name}.conv_dw", f"{name}.bn2", stride), hard
            )
            inner = graph.convolve(graph.excite(inner, f"{name}.se"), f"{name}.conv_pwl", f"{name}.bn3")
            trunk = graph.add("Add", trunk, inner) if block else inner
        stages[stage] = trunk
    deepest = graph.activate(graph.convolve(trunk, "blocks.5.0.conv_pw", "blocks.5.0.bn1"), hard=True)

    return graph.serialise(
        fine=graph.moments(expanded["blocks.3.0"]),
        middle=[graph.mean(filtered["blocks.4.0"])],
        coarse=[graph.mean(deepest)],
        stages=[moment for stage in (2, 3, 4) for moment in graph.moments(stages[stage])],
    )


class _Graph:
    """An ONNX graph under construction. Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        result = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def convolve(self, source: str, name: str, norm: str | None = None, stride: int = 1) -> str:
        """Add a convolution, with the batch normalisation `norm` folded into its kernel."""
        kernel = self._weights[f"{name}.weight"]
        if norm:
            gain = self._weights[f"{norm}.weight"] / np.sqrt(self._weights[f"{norm}.running_var"] + 1e-5)
            kernel = kernel * gain[:, None, None, None]
            bias = self._weights[f"{norm}.bias"] - gain * self._weights[f"{norm}.running_mean"]
        else:
            bias = self._weights[f"{name}.bias"]
        shape = {"pads": [kernel.shape[2] // 2] * 4, "group": len(kernel) if name.endswith("conv_dw") else 1}
        return self.add("Conv", source, self._constant(kernel), self._constant(bias), strides=[stride] * 2, **shape)

    def activate(self, source: str, hard: bool) -> str:
        return self.add("Mul", source, self._gate(source)) if hard else self.add("Relu", source)

    def excite(self, source: str, name: str) -> str:
        """Squeeze and excitation, in the blocks that have it."""
        if f"{name}.conv_reduce.weight" not in self._weights:
            return source
        squeezed = self.add("Relu", self.convolve(self.mean(source), f"{name}.conv_reduce"))
        return self.add("Mul", source, self._gate(self.convolve(squeezed, f"{name}.conv_expand")))

    def mean(self, source: str) -> str:
        return self.add("GlobalAveragePool", source)

    def moments(self, source: str) -> list[str]:
        """Each channel's mean and standard deviation."""
        mean = self.mean(source)
        variance = self.add("Sub", self.mean(self.add("Mul", source, source)), self.add("Mul", mean, mean))
        return [mean, self.add("Sqrt", self.add("Relu", variance))]

    def serialise(self, **outputs: list[str]) -> bytes:
        for name, statistics in outputs.items():
            self._nodes.append(helper.make_node("Flatten", [self.add("Concat", *statistics, axis=1)], [name]))
        graph = helper.make_graph(
            self._nodes,
            "backbone",
            [helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 3, "height", "width"])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None]) for name in outputs],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
        return bytes(model.SerializeToString())

    def _gate(self, source: str) -> str:
        return self.add("HardSigmoid", source, alpha=1 / 6, beta=0.5)

    def _constant(self, values: Floats) -> str:
        self._constants.append(numpy_helper.from_array(values.astype(np.float32), f"c{len(self._constants)}"))
        return self._constants[-1].name
