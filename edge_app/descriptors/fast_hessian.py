"""SURF's detector (Bay, Ess, Tuytelaars and Van Gool, 2008): peaks of a box-filter Hessian over place and scale."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image, Integers

OCTAVES = 4
FILTER_SIZES = (9, 15, 21, 27, 33)  # in the first octave; each later one doubles them and the sampling step
THRESHOLD = 100
MIXED_WEIGHT = 0.9  # makes up for the boxes' departure from Gaussian derivatives


def find_blobs(grey: Image) -> Floats:
    """`[keypoint, 3]`: x, y and the size of the filter that responds most."""
    integral = cv2.integral(grey)
    found = [np.zeros((0, 3))]
    for octave in range(OCTAVES):
        step = 2**octave
        sizes = [size * step for size in FILTER_SIZES if size * step <= min(grey.shape)]
        responses = np.zeros((len(sizes), grey.shape[0] // step, grey.shape[1] // step), np.float32)
        for response, size in zip(responses, sizes, strict=True):
            determinant = _determinant(integral, size, step)
            margin = size // 2 // step
            response[margin:, margin:][: determinant.shape[0], : determinant.shape[1]] = determinant
        for layer in range(1, len(sizes) - 1):
            size, larger = sizes[layer], sizes[layer + 1]
            peaks, shifts = _peaks(responses[layer - 1 : layer + 2], margin=larger // 2 // step + 1)
            centres = (peaks + shifts[:, 1:] - size // 2 // step) * step + (size - 1) / 2
            found.append(np.column_stack([centres[:, ::-1], np.rint(size + shifts[:, 0] * (larger - size))]))
    return np.concatenate(found).astype(np.float32)


def _determinant(integral: Integers, size: int, step: int) -> Floats:
    """The Hessian's determinant at every `step`th place where the whole filter fits."""
    ninths = [round(size * part / 9) for part in range(10)]
    height, width = integral.shape[0] - size, integral.shape[1] - size

    def rows(ninth: int) -> Integers:
        return integral[ninths[ninth] :][:height:step]

    def columns(sums: Integers, ninth: int) -> Integers:
        return sums[:, ninths[ninth] :][:, :width:step]

    # Rows are differenced first, then columns, all in exact integers. Lobes weigh 1, −2, 1 or 1, −1, −1, 1.
    band = rows(7) - rows(2)
    xx = columns(band, 9) - columns(band, 0) - 3 * (columns(band, 6) - columns(band, 3))
    band = rows(9) - rows(0) - 3 * (rows(6) - rows(3))
    yy = columns(band, 7) - columns(band, 2)
    band = rows(4) - rows(1) - rows(8) + rows(5)
    xy = columns(band, 4) - columns(band, 1) - columns(band, 8) + columns(band, 5)
    lobe, corner = ninths[3] * (ninths[7] - ninths[2]), (ninths[4] - ninths[1]) ** 2
    straight = np.multiply(xx, yy, dtype=np.float32)
    mixed = np.square(xy, dtype=np.float32)
    return np.asarray(cv2.addWeighted(straight, lobe**-2, mixed, -((MIXED_WEIGHT / corner) ** 2), 0))


def _peaks(layers: Floats, margin: int) -> tuple[Integers, Floats]:
    """The middle layer's peaks as `[peak, (row, column)]`, and each one's `(layer, row, column)` to its true summit."""
    middle = layers[1]
    highest = (middle > THRESHOLD) & (middle >= cv2.dilate(middle, np.ones((3, 3), np.uint8)))
    peaks = np.column_stack(np.divmod(np.flatnonzero(highest), middle.shape[1]))
    peaks = peaks[((peaks >= margin) & (peaks < np.subtract(middle.shape, margin))).all(axis=1)]
    neighbours = (np.indices((3, 3, 3)).reshape(3, -1).T - (0, 1, 1)) @ (middle.size, middle.shape[1], 1)
    cubes = layers.take((peaks @ (middle.shape[1], 1))[:, None] + neighbours)
    strict = (cubes >= cubes[:, 13:14]).sum(axis=1) == 1
    peaks, cubes = peaks[strict], cubes[strict].astype(np.float64)

    # One Newton step on central differences, as Brown and Lowe (2002) do.
    def at(offset: int) -> Floats:
        return np.asarray(cubes[:, 13 + offset])

    axes = (9, 3, 1)
    slope = np.array([at(a) - at(-a) for a in axes]).T / 2
    curvature = np.array(
        [
            [
                at(a) - 2 * at(0) + at(-a) if a == b else (at(a + b) - at(a - b) - at(b - a) + at(-a - b)) / 4
                for a in axes
            ]
            for b in axes
        ]
    ).T
    solvable = np.linalg.det(curvature) != 0
    shifts = -np.linalg.solve(curvature[solvable], slope[solvable, :, None])[..., 0]
    near = (np.abs(shifts) <= 1).all(axis=1)
    return peaks[solvable][near], shifts[near]
