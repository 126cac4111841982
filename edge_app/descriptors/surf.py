"""SURF (Bay, Ess, Tuytelaars and Van Gool, 2008): each blob's orientation, then Haar responses on a grid turned to it.

OpenCV's wheels leave SURF out because of its patent. A keypoint here is a row of x, y and size.
"""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image, Integers
from edge_app.descriptors.fast_hessian import find_blobs
from edge_app.descriptors.statistics import after_count, moments

SCALE_PER_SIZE = 1.2 / 9  # the smallest filter, of 9 pixels, stands for a Gaussian of deviation 1.2
BATCH = 128  # keypoints whose samples stay in the processor's cache
BLURS_PER_OCTAVE = 3

# Orientation: samples one scale apart within six scales, and a sector of 60° that slides in steps of 5°.
DISC = np.array([(x, y) for x in range(-6, 7) for y in range(-6, 7) if x * x + y * y <= 36], np.float32)
DISC_WEIGHTS = np.exp(-(DISC**2).sum(axis=1) / (2 * 2.5**2))
DIRECTIONS = 72
SECTORS = ((np.arange(DIRECTIONS)[:, None] - np.arange(DIRECTIONS)) % DIRECTIONS < DIRECTIONS // 6).astype(np.float64)

# Description: 21 × 21 samples give 20 × 20 responses, which are weighted by a Gaussian and summed in 4 × 4 cells.
SIDE = 21
GRID = np.vstack([np.indices((SIDE, SIDE)).reshape(2, -1)[::-1] - SIDE // 2, np.ones(SIDE**2)]).astype(np.float32)
_ALONG = np.exp(-((np.arange(SIDE) - 9.5) ** 2) / (2 * 3.3**2))[:, None] * (np.arange(SIDE)[:, None] // 5 == range(4))
CELLS = np.kron(_ALONG, _ALONG)[: -SIDE - 1].astype(np.float32)


def extract(grey: Image) -> dict[str, Floats]:
    """385 values: the number of keypoints, then the mean, variance and skewness of each of their 128 values."""
    return {"surf": summarise(describe(grey, find_blobs(grey), extended=True))}


def summarise(descriptors: Floats) -> Floats:
    """All zero for a picture without keypoints."""
    return after_count(len(descriptors), moments(descriptors)[:3])


def describe(grey: Image, keypoints: Floats, *, extended: bool) -> Floats:
    """`[keypoint, 128 if extended else 64]`, each of unit length."""
    integral = cv2.integral(grey)
    descriptors = np.zeros((len(keypoints), 128 if extended else 64), np.float32)
    # Keypoints of about one scale share one blurred picture, in which a point stands for a square one scale wide.
    blurs = np.rint(BLURS_PER_OCTAVE * np.log2(keypoints[:, 2] * SCALE_PER_SIZE))
    pixels: Floats = grey.astype(np.float32)
    shrunk = 1
    for blur in np.unique(blurs):
        scale = 2 ** (blur / BLURS_PER_OCTAVE)
        while scale >= 5 * shrunk:
            pixels, shrunk = cv2.pyrDown(pixels), 2 * shrunk
        variance = (scale**2 / 12 - (shrunk**2 - 1) / 3) / shrunk**2  # less what shrinking has blurred already
        blurred = cv2.GaussianBlur(pixels, (0, 0), variance**0.5, borderType=cv2.BORDER_REPLICATE)
        alike = np.flatnonzero(blurs == blur)
        for batch in np.split(alike, range(BATCH, len(alike), BATCH)):
            patches = _patches(blurred, keypoints[batch] / shrunk, orientations(integral, keypoints[batch]))
            descriptors[batch] = _cell_sums(patches, extended)
    return np.asarray(descriptors / np.maximum(np.linalg.norm(descriptors, axis=1, keepdims=True), 1e-2))


def orientations(integral: Integers, keypoints: Floats) -> Floats:
    """`[keypoint]`: radians from the x axis towards the y axis, of the sector whose Haar responses add up to most."""
    height, width = integral.shape
    scale = keypoints[:, 2:] * np.float32(SCALE_PER_SIZE)
    half = np.maximum(np.rint(2 * scale), 1)
    left, top = (np.rint(keypoints[:, [axis]] + 0.5 - half + DISC[:, axis] * scale) for axis in (0, 1))
    inside = (left >= 0) & (top >= 0) & (left < width - 2 * half) & (top < height - 2 * half)
    origin, reach = top.astype(np.intp) * width + left.astype(np.intp), half.astype(np.intp)

    def corner(down: int, across: int) -> Integers:
        return np.asarray(integral.take(origin + reach * (down * width + across), mode="clip"))

    falling, rising = corner(2, 2) - corner(0, 0), corner(0, 2) - corner(2, 0)
    weights = DISC_WEIGHTS * inside
    dx = (falling - rising - 2 * (corner(2, 1) - corner(0, 1))).astype(np.float32) * weights
    dy = (falling + rising - 2 * (corner(1, 2) - corner(1, 0))).astype(np.float32) * weights
    direction = (cv2.phase(dx, dy) * np.float32(DIRECTIONS / (2 * np.pi))).astype(np.intp).clip(max=DIRECTIONS - 1)
    each = np.arange(len(keypoints))
    bins = (direction + DIRECTIONS * each[:, None]).ravel()
    x, y = (np.bincount(bins, d.ravel(), DIRECTIONS * len(each)).reshape(-1, DIRECTIONS) @ SECTORS for d in (dx, dy))
    best = (x * x + y * y).argmax(axis=1)
    return np.asarray(np.arctan2(y[each, best], x[each, best]), np.float32)


def _patches(blurred: Floats, keypoints: Floats, angles: Floats) -> Floats:
    """`[keypoint, SIDE × SIDE]`: samples one scale apart, in rows that run along each keypoint's orientation."""
    x, y, size = keypoints.T
    cosine, sine = size * SCALE_PER_SIZE * np.cos(angles), size * SCALE_PER_SIZE * np.sin(angles)
    across, down = np.column_stack([cosine, -sine, x]) @ GRID, np.column_stack([sine, cosine, y]) @ GRID
    return cv2.remap(blurred, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _cell_sums(patches: Floats, extended: bool) -> Floats:
    """For each cell Σdx, Σdy, Σ|dx|, Σ|dy|; extended, each is split by the sign of the other response."""
    # Rows stay joined end to end, which is faster. `CELLS` gives no weight to the responses that straddle two.
    falling, rising = patches[:, SIDE + 1 :] - patches[:, : -SIDE - 1], patches[:, 1:-SIDE] - patches[:, SIDE:-1]
    dx, dy = falling + rising, falling - rising
    if extended:
        dx_up, dy_left = dx * (dy < 0), dy * (dx < 0)
        terms = [term for part in (dx - dx_up, dx_up, dy - dy_left, dy_left) for term in (part, np.abs(part))]
    else:
        terms = [dx, dy, np.abs(dx), np.abs(dy)]
    return np.stack([term @ CELLS for term in terms], axis=2).reshape(len(patches), -1)
