"""Maximally stable extremal regions (Matas and others, 2002), each described by SURF's 64 values."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.descriptors.surf import describe, summarise

LARGEST = 14_400  # pixels, as OpenCV has it


def extract(grey: Image) -> dict[str, Floats]:
    """193 values: the number of regions, then the mean, variance and skewness of each of their 64 values."""
    return {"mser_surf": summarise(describe(grey, find_regions(grey), extended=False))}


def find_regions(grey: Image) -> Floats:
    """`[region, 3]`: the centre's x and y and the diameter of each dark or bright region."""
    detector = cv2.MSER.create(max_area=min(LARGEST, grey.size // 2))  # a small, blank picture is not itself a region
    regions = detector.detect(grey) if min(grey.shape) >= 3 else ()
    return np.array([(*region.pt, region.size) for region in regions], np.float32).reshape(-1, 3)
