"""Local phase quantisation (Ojansivu and Heikkilä, 2008): the signs of four low frequencies around each pixel."""

from functools import cache

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.descriptors.statistics import count_codes, shares

STRIP_PIXELS = 32_768  # eight planes of this size stay in the processor's cache
# Each filter is a wave down times a wave across, where 0 is flat, 1 is cosine and 2 is sine.
FILTERS = ((0, 1), (0, 2), (1, 0), (2, 0), (1, 1), (2, 2), (1, 2), (2, 1))
# From those filters to the real and imaginary parts at the frequencies (a, 0), (0, a), (a, a) and (a, −a).
TO_COEFFICIENTS = np.array(
    [
        [1, 0, 0, 0, 0, 0, 0, 0],
        [0, -1, 0, 0, 0, 0, 0, 0],
        [0, 0, 1, 0, 0, 0, 0, 0],
        [0, 0, 0, -1, 0, 0, 0, 0],
        [0, 0, 0, 0, 1, -1, 0, 0],
        [0, 0, 0, 0, 0, 0, -1, -1],
        [0, 0, 0, 0, 1, 1, 0, 0],
        [0, 0, 0, 0, 0, 0, -1, 1],
    ]
)
BIT_VALUES = (1 << np.arange(8, dtype=np.uint8))[:, None, None]


def extract(grey: Image, window: int = 13) -> dict[str, Floats]:
    return {"lpq": lpq_histogram(grey, window, correlation=0.9)}


def lpq_histogram(grey: Image, window: int, correlation: float) -> Floats:
    """`[256]`: the share of each code among the pixels whose whole window lies inside the picture."""
    counts = np.zeros(256)
    if min(grey.shape) >= window:
        rows = max(STRIP_PIXELS // grey.shape[1], 4 * window)
        for top in range(0, len(grey) - window + 1, rows):
            counts += count_codes(lpq_codes(grey[top : top + rows + window - 1], window, correlation))
    return shares(counts)


def lpq_codes(grey: Image, window: int, correlation: float) -> Image:
    """`[height − window + 1, width − window + 1]`: one bit for the sign of each decorrelated coefficient."""
    waves = _waves(window).astype(np.float32)
    height, width = grey.shape
    centred = np.subtract(grey, 128, dtype=np.float32)
    inside = height - window + 1
    down = [cv2.filter2D(centred, -1, wave[:, None], anchor=(0, 0))[:inside] for wave in waves]
    # As one block, the allocator keeps these for the next strip. Apart, page faults cost more than the arithmetic.
    responses, coefficients = np.empty((2, 8, inside, width), np.float32)
    for response, (vertical, horizontal) in zip(responses, FILTERS, strict=True):
        cv2.filter2D(down[vertical], -1, waves[horizontal][None], dst=response, anchor=(0, 0))
    mixing = (decorrelation(window, correlation) @ TO_COEFFICIENTS).astype(np.float32)
    np.matmul(mixing, responses.reshape(8, -1), out=coefficients.reshape(8, -1))
    # A flat patch has no phase. Without the margin its bits would be rounding error, which differs between machines.
    bits = (coefficients > 1e-4 * window**2).view(np.uint8)
    bits *= BIT_VALUES
    codes: Image = bits.sum(axis=0, dtype=np.uint8)
    return codes[:, : width - window + 1]


@cache
def decorrelation(window: int, correlation: float) -> Floats:
    """`[8, 8]`: the rotation that decorrelates the coefficients if pixels d apart correlate by `correlation ** d`."""
    waves = _waves(window)
    basis = TO_COEFFICIENTS @ np.array([np.outer(waves[down], waves[across]).ravel() for down, across in FILTERS])
    rows, columns = np.indices((window, window)).reshape(2, -1)
    pixel_covariance = correlation ** np.hypot(rows[:, None] - rows, columns[:, None] - columns)
    # Symmetry repeats eigenvalues and leaves signs open. Settling both gives the same codes with any LAPACK.
    basis *= 1 + 1e-6 * np.arange(8)[::-1, None]
    axes = np.linalg.eigh(basis @ pixel_covariance @ basis.T)[1].T[::-1]
    first_large = (np.abs(axes) > 0.3).argmax(axis=1)
    return np.asarray(axes * np.sign(axes[np.arange(8), first_large])[:, None])


def _waves(window: int) -> Floats:
    phase = 2 * np.pi * (np.arange(window) - (window - 1) / 2) / window
    return np.array([np.ones(window), np.cos(phase), np.sin(phase)])
