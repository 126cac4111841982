"""Local binary patterns with eight neighbours (Ojala, Pietikäinen and Mäenpää, 2002), binned three ways in one pass."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image, Integers
from edge_app.descriptors.statistics import count_codes, shares

TIE = 1e-4  # a neighbour equal to the centre counts as brighter, whichever way interpolation rounds


def _bins() -> dict[str, Integers]:
    """For each variant, `[256]`: the bin of each code."""
    codes = np.arange(256)
    rotations = np.array([(codes >> turn | codes << 8 - turn) & 255 for turn in range(8)])
    ones = (rotations & 1).sum(axis=0)
    uniform = ones[codes ^ rotations[1]] <= 2
    return {
        "lbp_u2": np.where(uniform, uniform.cumsum() - 1, 58),
        "lbp_ri": np.unique(rotations.min(axis=0), return_inverse=True)[1],
        "lbp_riu2": np.where(uniform, ones, 9),
    }


BINS = _bins()


def extract(grey: Image, radius: int = 2) -> dict[str, Floats]:
    """Uniform (59 bins), rotation-invariant (36) and rotation-invariant uniform (10) histograms."""
    counts = count_codes(lbp_codes(grey, radius)) if min(grey.shape) > 2 * radius else np.zeros(256)
    return {name: shares(np.bincount(bins, counts)) for name, bins in BINS.items()}


def lbp_codes(grey: Image, radius: int) -> Image:
    """`[height − 2 radius, width − 2 radius]`: bit 0 is the neighbour to the right, and the rest go anticlockwise."""
    height, width = (side - 2 * radius for side in grey.shape)
    centre = grey[radius:-radius, radius:-radius]
    pixels = grey.astype(np.float32)
    contrast = np.empty_like(pixels)
    offsets = np.arange(-radius, radius + 1)
    codes = np.zeros((height, width), np.uint8)
    for bit in reversed(range(8)):
        down, across = -radius * np.sin(bit * np.pi / 4), radius * np.cos(bit * np.pi / 4)
        if bit % 2:
            kernel = np.outer(np.maximum(1 - abs(offsets - down), 0), np.maximum(1 - abs(offsets - across), 0))
            kernel[radius, radius] -= 1
            cv2.filter2D(pixels, -1, kernel.astype(np.float32), dst=contrast)
            brighter = contrast[radius:-radius, radius:-radius] > -TIE
        else:
            top, left = radius + round(down), radius + round(across)
            brighter = grey[top : top + height, left : left + width] >= centre
        codes += codes
        codes += brighter.view(np.uint8)
    return codes
