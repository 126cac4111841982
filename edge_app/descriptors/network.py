"""Texture as a pretrained network sees it: statistics of its middle stages, which beat its last ones on wood."""

import onnxruntime

from edge_app.arrays import Floats, Image
from edge_app.imaging import prepare


def extract(session: onnxruntime.InferenceSession, image: Image, upright: int = 0) -> dict[str, Floats]:
    """One vector for each output of the graph, from the picture as taken or turned upright."""
    planes = prepare.evenly_lit(prepare.upright(image) if upright else image)
    vectors = session.run(None, {"picture": planes[None]})
    prefix = "upright_" if upright else ""
    return {prefix + output.name: vector[0] for output, vector in zip(session.get_outputs(), vectors, strict=True)}
