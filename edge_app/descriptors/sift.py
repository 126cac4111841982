"""SIFT (Lowe, 1999), summed up as the number of keypoints and the variance of each of their 128 values."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.descriptors.statistics import after_count, moments

LENGTH = 512  # OpenCV's descriptors are this long; the paper's have unit length


def extract(grey: Image) -> dict[str, Floats]:
    """129 values, all zero for a picture without keypoints."""
    keypoints, found = cv2.SIFT.create().detectAndCompute(grey, None)
    descriptors = found / np.float32(LENGTH) if keypoints else np.zeros((0, 128), np.float32)
    return {"sift": after_count(len(descriptors), moments(descriptors)[1])}
