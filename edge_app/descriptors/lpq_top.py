"""LPQ from three orthogonal planes (Päivärinta, Rahtu and Heikkilä, 2011), of which a still picture has only one."""

from edge_app.arrays import Floats, Image
from edge_app.descriptors.lpq import lpq_histogram


def extract(grey: Image) -> dict[str, Floats]:
    """256 bins. What sets it apart from LPQ is its authors' default window and pixel correlation."""
    return {"lpq_top": lpq_histogram(grey, window=5, correlation=0.1)}
