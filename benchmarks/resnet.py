"""XyloTron's network, ResNet-34 at 512², with random weights: the yardstick for frame to finding."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from export.backbone import IR_VERSION, OPSET

SHAPE = (1, 3, 512, 512)


def resnet34() -> bytes:
    """Batch normalisation is taken as folded into the kernels, as onnxruntime would fold it."""
    random = np.random.default_rng(0)
    nodes, weights = [], []

    def add(operator: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"n{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def convolve(source: str, before: int, after: int, size: int, stride: int) -> str:
        for shape in ((after, before, size, size), (after,)):
            values = random.standard_normal(shape) / np.sqrt(before * size * size)
            weights.append(numpy_helper.from_array(values.astype(np.float32), f"w{len(weights)}"))
        return add("Conv", source, weights[-2].name, weights[-1].name, strides=[stride] * 2, pads=[size // 2] * 4)

    stem = add("Relu", convolve("picture", 3, 64, 7, 2))
    trunk, width = add("MaxPool", stem, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
    for channels, blocks in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for _ in range(blocks):
            stride = channels // width
            inner = convolve(add("Relu", convolve(trunk, width, channels, 3, stride)), channels, channels, 3, 1)
            shortcut = trunk if stride == 1 else convolve(trunk, width, channels, 1, stride)
            trunk, width = add("Relu", add("Add", inner, shortcut)), channels
    pooled = helper.make_tensor_value_info(add("GlobalAveragePool", trunk), TensorProto.FLOAT, None)
    picture = helper.make_tensor_value_info("picture", TensorProto.FLOAT, SHAPE)
    graph = helper.make_graph(nodes, "resnet34", [picture], [pooled], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
    return model.SerializeToString()
