"""Grey-level co-occurrence matrices (Haralick, 1979): six statistics in each of four directions."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.descriptors.statistics import shares

ANGLES = np.radians([0, 45, 90, 135])


def extract(grey: Image, distance: int = 6) -> dict[str, Floats]:
    """24 values. The 2015 paper used a distance of 6, the 2013 paper 5."""
    matrices = (co_occurrence(grey, round(distance * np.sin(a)), round(distance * np.cos(a))) for a in ANGLES)
    return {"glcm": np.concatenate([statistics(matrix) for matrix in matrices])}


def co_occurrence(grey: Image, down: int, across: int) -> Floats:
    """`[256, 256]`: how likely a pixel has the row's level and the pixel at that offset from it the column's."""
    height, width = grey.shape[0] - down, grey.shape[1] - abs(across)
    if min(height, width) < 1:
        return np.zeros((256, 256), np.float32)
    here = grey[:height, max(-across, 0) :][:, :width]
    there = grey[down:, max(across, 0) :][:, :width]
    return shares(cv2.calcHist([here, there], [0, 1], None, [256, 256], [0, 256, 0, 256]))


def statistics(matrix: Floats) -> Floats:
    """Contrast, energy, entropy, homogeneity, third-order moment and the greatest probability."""
    rows, columns = np.nonzero(matrix > 0)
    likelihood = matrix[rows, columns].astype(np.float64)
    step = (rows - columns).astype(np.float64)
    squared = step * step
    terms = (squared, likelihood, -np.log(likelihood), 1 / (1 + squared), squared * step)
    return np.array([*(likelihood @ term for term in terms), matrix.max()], np.float32)
