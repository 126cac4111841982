"""The histogram of 8-bit codes that LBP and LPQ end in."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image


def count_codes(codes: Image) -> Floats:
    """`[256]`: how often each code occurs. Several times as fast as `numpy.bincount`."""
    return cv2.calcHist([codes], [0], None, [256], [0, 256]).ravel().astype(np.float64)


def shares(counts: Floats) -> Floats:
    """Counts scaled to sum to one; all zero where the picture was too small to hold one neighbourhood."""
    return np.asarray(counts / max(counts.sum(), 1), np.float32)
