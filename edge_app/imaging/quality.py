"""The quality gate and the live meter: is this frame fit to judge, and if not, what should the inspector change?"""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from edge_app.arrays import Image
from edge_app.text import Message

SMALLEST_SIDE = 96


class Fault(StrEnum):
    OUT_OF_FOCUS = "out_of_focus"
    DARK = "dark"
    GLARE = "glare"
    BLANK = "blank"
    TOO_SMALL = "too_small"


_HINTS = {
    Fault.OUT_OF_FOCUS: Message("The picture is out of focus: refocus and hold still."),
    Fault.DARK: Message("The picture is too dark: turn the light up."),
    Fault.GLARE: Message("The picture has too much glare: turn the light down or dry the surface."),
    Fault.BLANK: Message("The picture is blank: put the microscope on freshly cut end grain."),
    Fault.TOO_SMALL: Message("The picture is too small to show the wood's structure."),
}


@dataclass(frozen=True)
class Quality:
    focus: float
    """From 0 (no detail) to 1 (crisp)."""
    light: float
    """From 0 (black) to 1 (white)."""
    fault: Fault | None
    """Why the frame is unusable, if it is."""

    @property
    def hint(self) -> Message | None:
        """The fault and its remedy, for the inspector."""
        return _HINTS[self.fault] if self.fault else None


def assess(image: Image) -> Quality:
    grey = cv2.cvtColor(cv2.resize(image, (320, 256)), cv2.COLOR_BGR2GRAY)
    light = float(grey.mean()) / 255
    half = cv2.pyrDown(grey.astype(np.float32))
    fine, coarse = (float(cv2.Laplacian(level, -1).std()) for level in (half, cv2.pyrDown(half)))
    focus = min(1.0, fine / (coarse + 1))
    faults = {
        Fault.TOO_SMALL: min(image.shape[:2]) < SMALLEST_SIDE,
        Fault.DARK: light < 0.04,
        Fault.GLARE: light > 0.96,
        Fault.BLANK: coarse < 0.7,
        Fault.OUT_OF_FOCUS: focus < 0.35,
    }
    return Quality(focus, light, next((fault for fault, found in faults.items() if found), None))
