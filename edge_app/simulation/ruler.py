"""A steel rule under the simulated microscope, for practising scale calibration."""

import cv2
import numpy as np

from edge_app.arrays import Floats, Image
from edge_app.simulation.wood import FIELD_WIDTH_MM, HEIGHT, WIDTH

_EDGE = -1.0  # Where the rule begins, in millimetres below the middle of the frame.
_MARK_WIDTH = 0.16
_MARK_LENGTHS = {1: 1.6, 5: 2.4, 10: 3.2}  # By the marks' spacing.


def draw_ruler(field_width_mm: float = FIELD_WIDTH_MM, angle: float = 7, *, halves: bool = False) -> Image:
    """A 640×480 frame of a rule turned by `angle` degrees, with or without half-millimetre marks."""
    pixel = field_width_mm / WIDTH
    rows, columns = np.ogrid[-HEIGHT // 2 : HEIGHT // 2, -WIDTH // 2 : WIDTH // 2]
    place = (columns + 1j * rows) * pixel * np.exp(1j * np.radians(angle))
    along, inward = place.real + 0.45, place.imag - _EDGE
    ink = np.zeros(place.shape)
    for spacing, length in (_MARK_LENGTHS | ({0.5: 0.9} if halves else {})).items():
        beside = np.abs(along - spacing * np.round(along / spacing))
        ink = np.maximum(ink, np.minimum(_MARK_WIDTH / 2 - beside, length - inward) / pixel + 0.5)
    noise = np.random.default_rng(0).normal(0, 6, place.shape)
    grey: Floats = np.where(inward < 0, 70, 190 - 150 * ink.clip(0, 1)) + noise
    return cv2.cvtColor(cv2.GaussianBlur(grey, (0, 0), 0.8).astype(np.uint8), cv2.COLOR_GRAY2BGR)
