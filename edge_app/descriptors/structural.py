"""The 2013 paper's structural features: how many cells and vessels survive erosion, and how large they are."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.descriptors.statistics import after_count, moments

TILE = 100


def extract(grey: Image, erosions: int = 6) -> dict[str, Floats]:
    """Five values: the number of components, and the mean, variance, skewness and kurtosis of their areas."""
    return {"structural": component_statistics(bright_parts(grey), erosions)}


def bright_parts(grey: Image) -> Image:
    """1 where a thin section lets light through. Each tile has its own Otsu threshold, which evens out dark corners."""
    bright = np.empty_like(grey)
    for top in range(0, grey.shape[0], TILE):
        for left in range(0, grey.shape[1], TILE):
            tile = np.s_[top : top + TILE, left : left + TILE]
            bright[tile] = cv2.threshold(grey[tile], 0, 1, cv2.THRESH_OTSU)[1]
    return bright


def component_statistics(binary: Image, erosions: int) -> Floats:
    eroded = cv2.erode(binary, np.ones((3, 3), np.uint8), iterations=erosions)
    areas = cv2.connectedComponentsWithStats(eroded)[2][1:, [cv2.CC_STAT_AREA]]
    return after_count(len(areas), moments(areas))
